"""Milliseconds for a training step of an MLP with 269,322 weights and 128 rows, under each strategy.

evergraph run benchmarks/distributed.py
$TF1_PYTHON benchmarks/distributed.py
"""

from __future__ import annotations

import json
import os
import socket
import statistics
import subprocess
import sys
import time
from typing import Any

import tensorflow as tf

ROWS, WARM_UP, STEPS = 128, 10, 100


def step_time(strategy: Any, config: Any, target: str = "") -> float:
    with tf.Graph().as_default(), strategy.scope():
        optimizer = tf.train.GradientDescentOptimizer(0.01)

        def step() -> Any:
            x = tf.random_uniform([ROWS // strategy.num_replicas_in_sync, 784])
            for units in (256, 256, 10):
                x = tf.layers.dense(x, units, tf.tanh)
            return optimizer.minimize(tf.reduce_sum(tf.square(x)) / ROWS)

        update, times = strategy.experimental_run_v2(step), []
        with tf.Session(target, config=config) as session:
            session.run(tf.global_variables_initializer())
            for _ in range(WARM_UP + STEPS):
                began = time.perf_counter()
                session.run(update)
                times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times[WARM_UP:])


def work() -> None:
    strategy, target = tf.distribute.experimental.MultiWorkerMirroredStrategy(), ""
    config = tf.ConfigProto(intra_op_parallelism_threads=1)
    config = strategy.update_config_proto(config)
    if "evergraph" not in sys.modules:  # TensorFlow's collectives need a server in each worker.
        place = tf.distribute.cluster_resolver.TFConfigClusterResolver()
        server = tf.train.Server(place.cluster_spec(), "worker", place.task_id, config=config)
        target = server.target
    milliseconds = step_time(strategy, config, target)
    if strategy.extended.should_checkpoint:
        print(f"two workers  {milliseconds:.2f}")


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


def main() -> None:
    config = tf.ConfigProto(device_count={"CPU": 2})
    print(f"no strategy  {step_time(tf.distribute.get_strategy(), config):.2f}")
    print(
        f"two replicas {step_time(tf.distribute.MirroredStrategy(['/cpu:0', '/cpu:1']), config):.2f}",
        flush=True,
    )
    cluster = {"worker": [free_address(), free_address()]}
    configs = (
        json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}}) for index in range(2)
    )
    workers = [
        subprocess.Popen([sys.executable, __file__], env={**os.environ, "TF_CONFIG": each})
        for each in configs
    ]
    sys.exit(max(abs(worker.wait()) for worker in workers))


if __name__ == "__main__":
    work() if "TF_CONFIG" in os.environ else main()
