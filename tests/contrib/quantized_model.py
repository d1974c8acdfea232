"""A quantized network. Run on TensorFlow 1.15.5, this trains it, saves it, and prints its evaluation."""

import sys

import numpy as np
import tensorflow as tf

slim = tf.contrib.slim


def build(is_training):
    x = tf.constant(np.random.RandomState(0).randn(8, 6, 6, 2), tf.float32)
    options = {"is_training": is_training, "decay": 0.5}
    x = slim.conv2d(x, 4, 3, normalizer_fn=slim.batch_norm, normalizer_params=options)
    loss = tf.reduce_mean(tf.square(slim.fully_connected(slim.flatten(x), 3, None) - 1))
    if is_training:
        tf.contrib.quantize.create_training_graph(quant_delay=2)
    else:
        tf.contrib.quantize.create_eval_graph()
    return loss


def evaluate(path):
    with tf.Graph().as_default(), tf.Session() as session:
        loss = build(False)
        tf.train.Saver().restore(session, path)
        return session.run(loss)


def train(path, restore):
    with tf.Graph().as_default(), tf.Session() as session:
        tf.set_random_seed(1)
        step = slim.learning.create_train_op(build(True), tf.train.GradientDescentOptimizer(0.005))
        session.run(tf.global_variables_initializer())
        saver = tf.train.Saver()
        if restore:
            saver.restore(session, path)
        losses = [session.run(step) for _ in range(5)]
        saver.save(session, path)
        return losses


if __name__ == "__main__":
    train(sys.argv[1], restore=False)
    print(evaluate(sys.argv[1]))
