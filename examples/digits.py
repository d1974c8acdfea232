"""Train a small convolutional net on scikit-learn's 8x8 digits. An ordinary TensorFlow 1 script.

evergraph run examples/digits.py --epochs 20
"""

import numpy as np
import tensorflow as tf
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

tf.flags.DEFINE_integer("epochs", 15, "Passes over the training set.")
tf.flags.DEFINE_integer("batch_size", 64, "Images in each step.")
tf.flags.DEFINE_float("learning_rate", 0.003, "Adam's step size.")
tf.flags.DEFINE_integer("seed", 0, "Seeds the weights, dropout and the order of the batches.")
FLAGS = tf.flags.FLAGS


def tower(images, training):
    """The logits. Every call after the first shares the first one's variables."""
    with tf.variable_scope("net", reuse=tf.AUTO_REUSE):
        x = tf.layers.conv2d(images, 16, 3, padding="same", activation=tf.nn.relu, name="conv1")
        x = tf.layers.conv2d(x, 32, 3, padding="same", activation=tf.nn.relu, name="conv2")
        x = tf.layers.flatten(tf.layers.max_pooling2d(x, 2, 2))
        x = tf.layers.dense(x, 128, activation=tf.nn.relu, name="hidden")
        x = tf.layers.dropout(x, 0.3, training=training)
        return tf.layers.dense(x, 10, name="logits")


def main(_):
    digits = load_digits()
    train_images, test_images, train_labels, test_labels = train_test_split(
        digits.images[..., None] / 16, digits.target, test_size=0.25, random_state=0, stratify=digits.target
    )

    tf.set_random_seed(FLAGS.seed)
    images = tf.placeholder(tf.float32, [None, 8, 8, 1], name="images")
    labels = tf.placeholder(tf.int64, [None], name="labels")
    with tf.name_scope("train"):
        logits = tower(images, training=True)
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))
    with tf.name_scope("test"):
        guesses = tf.argmax(tower(images, training=False), axis=1)
        accuracy = tf.reduce_mean(tf.cast(tf.equal(guesses, labels), tf.float32))
    step = tf.train.AdamOptimizer(FLAGS.learning_rate).minimize(loss)

    shuffler = np.random.RandomState(FLAGS.seed)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for epoch in range(1, FLAGS.epochs + 1):
            order = shuffler.permutation(len(train_labels))
            losses = []
            for start in range(0, len(order), FLAGS.batch_size):
                batch = order[start : start + FLAGS.batch_size]
                feed = {images: train_images[batch], labels: train_labels[batch]}
                losses.append(sess.run([loss, step], feed)[0])
            score = sess.run(accuracy, {images: test_images, labels: test_labels})
            print(f"epoch {epoch:2}  loss {np.mean(losses):.4f}  test accuracy {score:.2%}")


if __name__ == "__main__":
    tf.app.run()
