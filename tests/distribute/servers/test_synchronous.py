import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evergraph import tf

STEPS = 6
DATA = np.random.RandomState(0).randn(STEPS, 2, 4, 3)


def model(optimizer):
    x = tf.placeholder(tf.float64, [None, 3])
    kernel = tf.Variable(np.arange(6.0).reshape(3, 2) / 10)
    table = tf.Variable(np.ones([4, 2]), use_resource=True)
    unused = tf.Variable(np.float64(1))
    loss = tf.reduce_mean(tf.square(tf.tanh(x @ kernel) - tf.gather(table, [2])))
    return x, optimizer.minimize(loss, tf.train.get_or_create_global_step()), [kernel, table, unused]


@pytest.mark.parametrize("make", [lambda: tf.train.MomentumOptimizer(0.1, 0.9), tf.train.AdamOptimizer])
def test_two_workers_end_with_the_weights_of_the_joined_batch(make_cluster, make):
    workers, _ = make_cluster(2, 2)
    # Tokens have no owner, so without this one worker could take two in a row.
    together = threading.Barrier(2, timeout=30)

    def work(index):
        rule = tf.train.replica_device_setter(2, worker_device=f"/job:worker/task:{index}")
        with tf.Graph().as_default(), tf.device(rule):
            optimizer = tf.train.SyncReplicasOptimizer(make(), 2)
            x, train, weights = model(optimizer)
            hooks = [optimizer.make_session_run_hook(index == 0, num_tokens=0)]
            with tf.train.MonitoredTrainingSession(workers[index].target, index == 0, hooks=hooks) as session:
                for step, batch in enumerate(DATA[:, index]):
                    together.wait()
                    assert session.run(train, {x: batch}) == step + 1
                return session.run(weights)

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(work, range(2)))

    x, train, weights = model(make())
    with tf.train.MonitoredSession() as session:
        for batches in DATA:
            session.run(train, {x: np.concatenate(batches)})
        expected = session.run(weights)
    for result in results:
        for got, wanted in zip(result, expected):
            np.testing.assert_allclose(got, wanted, rtol=1e-9)


def test_a_supervisor_starts_the_chief_and_then_the_worker(make_cluster):
    workers, _ = make_cluster(2)

    def work(index):
        with tf.Graph().as_default(), tf.device(tf.train.replica_device_setter(1)):
            optimizer = tf.train.SyncReplicasOptimizer(tf.train.GradientDescentOptimizer(0.1), 2)
            x, train, _ = model(optimizer)
            supervisor = tf.train.Supervisor(
                is_chief=index == 0,
                local_init_op=optimizer.local_step_init_op if index else optimizer.chief_init_op,
                ready_for_local_init_op=optimizer.ready_for_local_init_op,
            )
            with supervisor.managed_session(workers[index].target) as session:
                if index == 0:
                    supervisor.start_queue_runners(session, [optimizer.get_chief_queue_runner()])
                return session.run(train, {x: DATA[0, index]})

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(work, [1, 0])) == [1, 1]
