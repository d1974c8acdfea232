#!/usr/bin/env python3
"""Time building, differentiating and running chains of ops of growing length."""

import argparse
import time

from evergraph import tf


def seconds(work):
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def chain(x, length):
    for _ in range(length // 2):
        x = -tf.sin(x)
    return x


def measure(length):
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.float64, [4])
        y, build = seconds(lambda: chain(x, length))
        grads, differentiate = seconds(lambda: tf.gradients(y, x))
        runs = [seconds(lambda: session.run([y, grads], {x: [1, 2, 3, 4]}))[1] for _ in range(2)]
    return [build, differentiate, *runs]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lengths", nargs="*", type=int, default=[1000, 10000, 100000], help="numbers of ops")
    lengths = parser.parse_args().lengths
    print("".join(f"{title:>12}" for title in ("ops", "build_s", "gradient_s", "first_run_s", "run_s")))
    for length in lengths:
        print(f"{length:12}" + "".join(f"{figure:12.2f}" for figure in measure(length)))
