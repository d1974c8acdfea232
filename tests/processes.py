"""New processes without the seconds of importing: each is a fork of one that has done nothing else."""

import multiprocessing
import socket

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(["evergraph.tf.estimator", "evergraph.cli", "pytest"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
