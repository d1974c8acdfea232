#!/usr/bin/env python3
"""Save and restore 1 GB of variables, and read one tensor alone, beside TensorFlow 1.15.5.

    python benchmarks/checkpoint.py $TF1_PYTHON

Each action runs in a new process. Memory is the growth of its peak resident size over that of an idle
session, so it includes the variables. Linux only. The files stay in the system's cache between actions.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ACTIONS = ["save", "restore", "restore again", "read one"]
# In MB: an embedding, and layers of several sizes.
SIZES = [256] + [32] * 16 + [4] * 56 + [0.25] * 128


def peak_mb():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def measure(runtime, action, prefix, count):
    if runtime == "evergraph":
        from evergraph import tf
    else:
        import tensorflow as tf

    variables = [tf.get_variable("v%d" % n, [int(mb * 256), 1024]) for n, mb in enumerate(SIZES[-count:])]
    saver, session = tf.train.Saver(), tf.Session()
    session.run(tf.no_op())
    idle = peak_mb()
    if action == "save":
        # One at a time, so that the allocator keeps little of the initial values.
        for number, variable in enumerate(variables):
            session.run(variable.assign(tf.fill(variable.shape, float(number))).op)
    if action == "restore again":
        saver.restore(session, prefix)
    Path("/proc/self/clear_refs").write_text("5")
    start = time.perf_counter()
    if action == "save":
        saver.save(session, prefix, write_meta_graph=False)
    elif action == "read one":
        number = min(20, count - 1)
        assert tf.train.load_variable(prefix, "v%d" % number)[-1, -1] == number
    else:
        saver.restore(session, prefix)
    print(json.dumps([time.perf_counter() - start, peak_mb() - idle]))


def run_actions(python, runtime, actions, options):
    with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
        for action in actions:
            command = [python, __file__, "--measure", runtime, action, os.path.join(scratch, "model")]
            done = subprocess.run(
                [*command, f"--variables={options.variables}"], capture_output=True, text=True
            )
            if done.returncode:
                sys.exit("{}\n{} failed on {}".format(done.stderr[-2000:], action, runtime))
            yield json.loads(done.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("peer_python", nargs="?", help="a Python that has TensorFlow 1.15.5")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--variables", type=int, default=len(SIZES), help="keep only this many of the smallest"
    )
    parser.add_argument("--last", choices=ACTIONS, default=ACTIONS[-1], help="the action to stop after")
    parser.add_argument("--folder", help="where to write; the temporary folder by default")
    parser.add_argument("--measure", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.variables < 1:
        parser.error("--variables must be at least 1")
    if options.measure:
        measure(*options.measure, options.variables)
        return
    actions, sizes = ACTIONS[: ACTIONS.index(options.last) + 1], SIZES[-options.variables :]
    print("Variables: {:.0f} MB, the largest {} MB".format(sum(sizes), max(sizes)))
    for runtime, python in [("evergraph", sys.executable), ("tensorflow", options.peer_python)]:
        rounds = [
            list(run_actions(python, runtime, actions, options))
            for _ in range(options.rounds if python else 0)
        ]
        for action, results in zip(actions, zip(*rounds)):
            seconds, megabytes = map(statistics.median, zip(*results))
            print("{:12}{:15}{:8.3f} s{:8.0f} MB".format(runtime, action, seconds, megabytes), flush=True)


if __name__ == "__main__":
    main()
