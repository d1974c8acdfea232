"""Run as a script, this file is one task of the cluster that its test starts."""

import json
import subprocess
import sys

import numpy as np

from evergraph import tf
from tests.distribute.servers.test_synchronous import DATA, model
from tests.ports import free_addresses


def task(addresses, job, index):
    cluster = tf.train.ClusterSpec({"ps": addresses[:1], "worker": addresses[1:]})
    server = tf.train.Server(cluster, job_name=job, task_index=index)
    if job == "ps":
        server.join()
    with tf.device(tf.train.replica_device_setter(1, worker_device=f"/job:worker/task:{index}")):
        optimizer = tf.train.SyncReplicasOptimizer(tf.train.MomentumOptimizer(0.1, 0.9), 2)
        x, train, weights = model(optimizer)
    hooks = [optimizer.make_session_run_hook(index == 0, num_tokens=0)]
    with tf.train.MonitoredTrainingSession(server.target, index == 0, hooks=hooks) as session:
        for batch in DATA[:, index]:
            session.run(train, {x: batch})
            # Tokens have no owner, so the test keeps one worker from taking two in a row.
            print(json.dumps([weight.tolist() for weight in session.run(weights)]), flush=True)
            input()


def test_two_worker_processes_end_with_the_weights_of_the_joined_batch(request):
    addresses = free_addresses(3)

    def start(*place):
        command = [sys.executable, "-m", "tests.distribute.servers.test_synchronous_processes"]
        process = subprocess.Popen(
            [*command, json.dumps([addresses, *place])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=request.config.rootpath,
            text=True,
        )
        request.addfinalizer(process.kill)
        return process

    start("ps", 0)
    workers = [start("worker", 0), start("worker", 1)]
    x, train, weights = model(tf.train.MomentumOptimizer(0.1, 0.9))
    with tf.train.MonitoredSession() as session:
        for batches in DATA:
            session.run(train, {x: np.concatenate(batches)})
            for worker in workers:
                for got, wanted in zip(json.loads(worker.stdout.readline()), session.run(weights)):
                    np.testing.assert_allclose(got, wanted, rtol=1e-9)
            for worker in workers:
                print(file=worker.stdin, flush=True)


if __name__ == "__main__":
    task(*json.loads(sys.argv[1]))
