"""Variables stay apart, and keep their order of reads and writes, in a session whose target is a server."""

import tensorflow as tf
from probe import data, show


def case_two_variables_of_one_shape_on_a_local_server():
    server = tf.train.Server.create_local_server()
    first, second = tf.Variable([1.0, 2.0]), tf.Variable([10.0, 20.0])
    with tf.Session(server.target) as session:
        session.run(first.initializer)
        session.run(second.initializer)
        show("both", session.run([first, second]))
        show("sum", session.run(first + second))


def case_equal_layers_train_apart_on_a_local_server():
    server = tf.train.Server.create_local_server()
    hidden = tf.constant(data(4, 3))
    for seed in (1, 2):
        hidden = tf.layers.dense(hidden, 3, kernel_initializer=tf.constant_initializer(data(3, 3, seed=seed)))
    loss = tf.reduce_mean(tf.square(hidden))
    step = tf.train.GradientDescentOptimizer(0.01).minimize(loss)
    with tf.train.MonitoredTrainingSession(master=server.target) as session:
        for _ in range(3):
            show("loss", session.run([loss, step])[0])


def case_adam_on_a_local_server():
    server = tf.train.Server.create_local_server()
    weights = tf.Variable([1.0, 2.0])
    step = tf.train.AdamOptimizer(0.1).minimize(tf.reduce_sum(weights * weights))
    with tf.Session(server.target) as session:
        session.run(tf.global_variables_initializer())
        for _ in range(3):
            session.run(step)
        show("weights", session.run(weights))
