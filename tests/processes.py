"""New processes without the seconds of importing: each is a fork of one that has done nothing else."""

import os
from multiprocessing.context import ForkServerContext, ForkServerProcess

from tests.chance import environment_of_a_child
from tests.chance.sitecustomize import SEED, seed_this_process


class _Process(ForkServerProcess):
    """Has this test's environment, and not that of the test which happened to start the fork server."""

    def start(self):
        self._environment = environment_of_a_child(os.environ)
        super().start()

    def run(self):
        os.environ.clear()
        os.environ.update(self._environment)
        seed_this_process(os.environ[SEED] or None)
        super().run()


PROCESSES = ForkServerContext()
PROCESSES.Process = _Process
PROCESSES.set_forkserver_preload(["evergraph.tf.estimator", "evergraph.cli", "pytest"])
