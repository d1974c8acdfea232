#!/usr/bin/env python3
"""Show memory over many steps, shapes and plans, and time and memory at ten times the size. For Linux."""

import argparse
import itertools
import math
import os
import sys
import time

import numpy as np

from evergraph import tf

# Enough for the smallest model to be compiled.
STEPS = 20


def resident_mb():
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def model(depth, width):
    layers = [tf.placeholder(tf.float32, [None, width])]
    for _ in range(depth):
        layers.append(tf.layers.dense(layers[-1], width, tf.tanh))
    step = tf.train.AdamOptimizer().minimize(tf.reduce_mean(tf.square(layers[-1] - 1)))
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session, layers, step


def repeat(label, session, fetch_lists, feed, count):
    sizes = []
    for done, fetches in enumerate(itertools.islice(fetch_lists, count), 1):
        session.run(fetches, feed)
        if done in (count // 10, count):
            sizes.append(resident_mb())
    print(f"{label}: {sizes[0]:.0f} MB after {count // 10:,}, {sizes[1]:.0f} MB after {count:,}")


def timed(session, step, feed):
    start = time.perf_counter()
    session.run(step, feed)
    return time.perf_counter() - start


def changing_shapes(count):
    """Each batch of a recurrent model has a new pair of sizes. Their order is random, so the work is even."""
    x = tf.placeholder(tf.float32, [None, None, 16])
    _, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(32), x, dtype=tf.float32)
    step, session = tf.train.AdamOptimizer().minimize(tf.reduce_mean(tf.square(state))), tf.Session()
    session.run(tf.global_variables_initializer())
    shapes = np.random.RandomState(0).permutation([*np.ndindex(50, 20)])[:count] + 1
    for number, part in enumerate(np.array_split(shapes, 5), 1):
        steps = [timed(session, step, {x: np.ones([*shape, 16], "float32")}) for shape in part]
        print(f"new shapes, fifth {number}: {np.mean(steps) * 1e3:.2f} ms each, {resident_mb():.0f} MB")


def scaled(depth, batch):
    # Each size gets a process, so that none finds memory that another has freed.
    if os.fork():
        if os.wait()[1]:
            sys.exit(f"{depth} layers with a batch of {batch} failed")
        return
    before, start = resident_mb(), time.perf_counter()
    session, layers, step = model(depth, 256)
    feed = {layers[0]: np.ones([batch, 256], "float32")}
    session.run(step, feed)
    first = time.perf_counter()
    steps = [timed(session, step, feed) for _ in range(STEPS)]
    figures = (
        f"{first - start:.2f} s to the first step, {max(steps):.2f} s for the step that compiles, "
        f"{min(steps) * 1e3:.1f} ms a step, {resident_mb() - before:.0f} MB"
    )
    print(f"{depth} layers, batch {batch}: {figures}", flush=True)
    os._exit(0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=10, help="of the smallest model")
    parser.add_argument("--batch", type=int, default=512, help="of the smallest model")
    parser.add_argument("--steps", type=int, default=100_000, help="a tenth as many fetch lists are run")
    options = parser.parse_args()
    if options.steps < 100:
        parser.error("--steps must be at least 100")
    for deeper, wider in ((1, 1), (1, 10), (10, 1)):
        scaled(options.layers * deeper, options.batch * wider)
    changing_shapes(min(options.steps // 10, 1000))
    session, layers, step = model(1, 4)
    feed = {layers[0]: np.ones([2, 4], "float32")}
    repeat("training steps", session, itertools.repeat(step), feed, options.steps)
    outputs = [layers[-1] + number for number in range(math.isqrt(options.steps // 10) + 2)]
    repeat("different fetch lists", session, itertools.permutations(outputs, 2), feed, options.steps // 10)
