"""What a parameter server adds to a training step: one worker, and a server in a second process.

evergraph run benchmarks/parameter_server.py
python benchmarks/parameter_server.py    # in an environment with TensorFlow 1.15.5
"""

import argparse
import socket
import statistics
import subprocess
import sys
import time

import numpy as np
import tensorflow as tf


def dense(width, optimizer):
    x = tf.constant(np.random.RandomState(0).rand(64, width), tf.float32)
    for layer in range(4):
        kernel, bias = tf.get_variable("w%d" % layer, [width, width]), tf.get_variable("b%d" % layer, [width])
        x = tf.tanh(tf.matmul(x, kernel) + bias)
    return optimizer.minimize(tf.reduce_mean(tf.square(x - 0.5)), tf.train.get_or_create_global_step())


def embedding():
    words = tf.random_uniform([256], 0, 100000, tf.int32)
    rows = tf.nn.embedding_lookup(tf.get_variable("table", [100000, 64]), words)
    loss = tf.reduce_mean(tf.square(rows - 0.5))
    return tf.train.AdagradOptimizer(0.1).minimize(loss, tf.train.get_or_create_global_step())


MODELS = {
    "17 kB, SGD": lambda: dense(32, tf.train.GradientDescentOptimizer(0.01)),
    "17 kB, Adam": lambda: dense(32, tf.train.AdamOptimizer()),
    "4 MB, SGD": lambda: dense(512, tf.train.GradientDescentOptimizer(0.01)),
    "256 rows of 26 MB, Adagrad": embedding,
}


def milliseconds(name, target, rule, seconds):
    with tf.Graph().as_default(), tf.device(rule), tf.container("model%d" % list(MODELS).index(name)):
        train = MODELS[name]()
        with tf.Session(target) as session:
            session.run(tf.global_variables_initializer())
            times = []
            while len(times) < 20 or sum(times[5:]) < seconds:
                start = time.perf_counter()
                session.run(train)
                times.append(time.perf_counter() - start)
    # On a busy machine the median mostly measures the scheduler.
    return 1000 * min(times[5:]), 1000 * statistics.median(times[5:])


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return "127.0.0.1:%d" % probe.getsockname()[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=3, help="for each figure, and at least 20 steps")
    parser.add_argument("addresses", nargs="*", help=argparse.SUPPRESS)
    options = parser.parse_args()
    addresses = options.addresses or [free_address(), free_address()]
    cluster = {"ps": addresses[:1], "worker": addresses[1:]}
    if options.addresses:
        tf.train.Server(cluster, "ps").join()
    launcher = ["-m", "evergraph", "run"] if "evergraph" in sys.modules else []
    server = subprocess.Popen([sys.executable, *launcher, __file__, *addresses])
    try:
        worker, rule = tf.train.Server(cluster, "worker"), tf.train.replica_device_setter(cluster=cluster)
        print("%-28s %19s %19s" % ("ms a step: fastest, median", "alone", "served"))
        for name in MODELS:
            served = milliseconds(name, worker.target, rule, options.seconds)
            alone = milliseconds(name, "", None, options.seconds)
            print("%-28s %9.2f %9.2f %9.2f %9.2f" % (name, *alone, *served), flush=True)
    finally:
        server.kill()


if __name__ == "__main__":
    main()
