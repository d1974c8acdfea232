"""Kill a process that saves without pause, again and again, and check that nothing is ever lost.

    python tools/kill_while_saving.py --kills 200

Each child restores the latest checkpoint and goes on from it. After each kill, the latest checkpoint must
restore, hold one step's values in all its variables, and be no older than the last save that returned.
"""

import argparse
import collections
import itertools
import multiprocessing
import os
import random
import tempfile
import time

import numpy as np

from evergraph import tf

# Saver options, and whether each save gets a prefix of its own.
WAYS = {
    "same prefix": ({}, False),
    "numbered, keeping one": ({"max_to_keep": 1}, True),
    "sharded, same prefix": ({"sharded": True}, False),
    "version 1, same prefix": ({"write_version": 1}, False),
}


class Model:
    def __init__(self, folder, options, numbered, write_meta_graph):
        self.folder, self.numbered, self.write_meta_graph = folder, numbered, write_meta_graph
        with tf.Graph().as_default():
            self.variables = [tf.Variable(tf.zeros([50_000])), tf.Variable(0.0)]
            with tf.device("/cpu:0"):
                self.variables.append(tf.Variable(tf.zeros([300, 100]), use_resource=True))
            self.advance = [variable.assign_add(tf.ones_like(variable)) for variable in self.variables]
            self.saver, self.session = tf.train.Saver(**options), tf.Session()
            self.session.run(tf.global_variables_initializer())

    def save(self, step):
        path = os.path.join(self.folder, "model")
        self.saver.save(
            self.session, path, step if self.numbered else None, write_meta_graph=self.write_meta_graph
        )

    def restore(self):
        """The step that the latest checkpoint holds."""
        path = tf.train.latest_checkpoint(self.folder)
        self.saver.restore(self.session, path)
        assert os.path.exists(path + ".meta") == self.write_meta_graph
        steps = np.unique(np.concatenate([np.ravel(value) for value in self.session.run(self.variables)]))
        assert len(steps) == 1, f"{path} mixes the steps {steps}"
        return int(steps[0])

    def save_forever(self, start, finished):
        for step in itertools.count(start + 1):
            self.session.run(self.advance)
            self.save(step)
            finished.value = step


def kill_repeatedly(way, kills, rng, write_meta_graph=True):
    """Count the kills by whether the interrupted save had already taken effect."""
    context, outcomes = multiprocessing.get_context("fork"), collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        model, step = Model(folder, *WAYS[way], write_meta_graph), 0
        model.save(step)
        for _ in range(kills):
            finished = context.RawValue("q", step)
            child = context.Process(target=model.save_forever, args=(step, finished))
            child.start()
            while finished.value == step and child.is_alive():
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.03))
            assert child.is_alive(), "saving failed"
            child.kill()
            child.join()
            step = model.restore()
            assert step - finished.value in (0, 1), f"step {finished.value} was saved, but {step} came back"
            outcomes["new" if step > finished.value else "previous"] += 1
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    generator = random.Random(arguments.seed)
    for name in WAYS:
        counts = kill_repeatedly(name, -(-arguments.kills // len(WAYS)), generator)
        print(
            f"{name:24} left the previous checkpoint {counts['previous']} times, the new one {counts['new']}"
        )
