"""New processes without the seconds of importing: each is a fork of one that has done nothing else."""

import multiprocessing

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["evergraph.tf.estimator", "evergraph.cli", "pytest"])
