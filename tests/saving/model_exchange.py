"""Models that one runtime stores and the other goes on with. As a script, this is TensorFlow's side."""

import os
import sys

import numpy as np
import tensorflow as tf

RANDOM = np.random.RandomState(0)
IMAGES, SEQUENCES = RANDOM.randn(4, 6, 6, 2), RANDOM.randn(3, 4, 2)
PAIRS = [[0.3, 1.2], [-0.4, 0.1]]


def convnet():
    x = tf.placeholder(tf.float32, [None, 6, 6, 2], "x")
    training = tf.placeholder_with_default(True, [], "training")
    features = tf.layers.batch_normalization(tf.layers.conv2d(x, 3, 3, use_bias=False), training=training)
    with tf.variable_scope("head", use_resource=True):
        return tf.layers.dense(tf.layers.flatten(tf.layers.max_pooling2d(tf.nn.relu(features), 2, 2)), 2)


def recurrent():
    x = tf.placeholder(tf.float32, [None, None, 2], "x")
    return tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(3), x, [4, 2, 3], dtype=tf.float32)[0]


def nested():
    x = tf.placeholder(tf.float32, [None, None, 2], "x")
    weight = tf.get_variable("weight", [2])

    def step(i, total):
        inner = tf.while_loop(lambda j, p: j < i, lambda j, p: (j + 1, p * weight), [0, total])[1]
        return i + 1, tf.cond(i > 1, lambda: tf.sin(inner) * weight, lambda: inner + weight)

    return tf.while_loop(lambda i, total: i < 4, step, [0, x])[1]


def piped():
    x = tf.placeholder(tf.float32, [None, None, 2], "x")
    numbers = tf.data.Dataset.from_tensor_slices([2.0]).repeat()
    numbers = numbers.map(lambda n: tf.cond(n > 1, lambda: n * 3, lambda: n))
    return x * tf.get_variable("weight", [2]) * numbers.make_one_shot_iterator().get_next()


MODELS = {
    "convnet": (convnet, IMAGES),
    "recurrent": (recurrent, SEQUENCES),
    "nested": (nested, SEQUENCES),
    "piped": (piped, SEQUENCES),
}


def go_on(sess, batch):
    """What a user does next: a new gradient, and more training."""
    x, loss = [sess.graph.get_tensor_by_name(name) for name in ("x:0", "loss:0")]
    results = sess.run(tf.gradients(loss, [x] + tf.trainable_variables()), {x: batch})
    for _ in range(3):
        sess.run("train", {x: batch})
    results += sess.run([loss] + tf.global_variables(), {x: batch})
    return np.concatenate([np.ravel(result) for result in results])


def write(folder):
    for name, (build, batch) in MODELS.items():
        prefix = os.path.join(folder, name)
        with tf.Session(graph=tf.Graph()) as sess:
            tf.set_random_seed(1)
            y = tf.identity(build(), "y")
            loss = tf.reduce_mean((y - 1) ** 2, name="loss")
            with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
                tf.train.AdamOptimizer(0.01).minimize(loss, tf.train.create_global_step(), name="train")
            sess.run(tf.global_variables_initializer())
            sess.run("train", {"x:0": batch})
            tf.train.Saver().save(sess, prefix)
            x = sess.graph.get_tensor_by_name("x:0")
            tf.saved_model.simple_save(sess, prefix + "_served", {"x": x}, {"y": y})
            np.savez(prefix, served=sess.run(y, {x: batch}), continued=go_on(sess, batch))


def check(folder):
    for name, (_, batch) in MODELS.items():
        prefix = os.path.join(folder, name)
        expected = np.load(prefix + ".npz")
        with tf.Session(graph=tf.Graph()) as sess:
            tf.train.import_meta_graph(prefix + ".meta").restore(sess, prefix)
            np.testing.assert_allclose(go_on(sess, batch), expected["continued"], 1e-3, 1e-5, err_msg=name)
        with tf.Session(graph=tf.Graph()) as sess:
            signature = tf.saved_model.load(sess, ["serve"], prefix + "_served").signature_def[
                "serving_default"
            ]
            served = sess.run(signature.outputs["y"].name, {signature.inputs["x"].name: batch})
            np.testing.assert_allclose(served, expected["served"], 1e-4, 1e-6, err_msg=name)


def write_functions(folder):
    """A graph with every kind of call, which only TensorFlow builds."""
    from tensorflow.python.framework.function import Defun

    tf.enable_control_flow_v2()
    x = tf.placeholder(tf.float32, [2], "x")
    weight = tf.get_variable("weight", initializer=[0.5, -1.5], use_resource=True)
    calls = tf.get_variable("calls", initializer=0, use_resource=True)
    pair = Defun(tf.float32, func_name="pair")(lambda a: (tf.tanh(a), tf.split(a, 2)[1] * 3))

    reverse = Defun(tf.float32, tf.float32, func_name="reverse")(lambda a, grad: -grad)
    flipped = Defun(tf.float32, func_name="flipped", grad_func=reverse)(lambda a: a * 2)

    @tf.function(autograph=False)
    def counted(a):
        calls.assign_add(1)
        return tf.add(*pair(a)) * weight

    branched = tf.cond(x[0] > 0, lambda: counted(x), lambda: -x) + flipped(x)
    looped = tf.while_loop(lambda i, a: i < 3, lambda i, a: (i + 1, tf.sin(a) * weight), [0, branched])[1]
    y = tf.identity(tf.switch_case(tf.cast(x[1], tf.int32), [lambda: looped, lambda: looped * x]), "y")
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        tf.train.Saver().save(sess, os.path.join(folder, "functions"))
    # Differentiating changes a While op, so TensorFlow needs a new session afterwards.
    fetches = with_gradients(x, y)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        np.save(os.path.join(folder, "functions"), [sess.run(fetches, {x: value}) for value in PAIRS])


def with_gradients(x, y):
    return [y] + tf.gradients(y, [x, tf.global_variables()[0]])


if __name__ == "__main__":
    tf.logging.set_verbosity(tf.logging.ERROR)
    write(sys.argv[2])
    check(sys.argv[1])
    write_functions(sys.argv[2])
