import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from evergraph import tf
from evergraph.distribute.servers.peer import Peer
from evergraph.distribute.servers.settings import Settings
from evergraph.ops.queues.shared import wait_for
from tests.docs.pages import ROOT, claim
from tests.ports import free_addresses
from tests.waiting import PATIENCE, entered, eventually

# The documented commands for the server and the two workers.
TASKS = dict(
    zip([("ps", 0), ("worker", 0), ("worker", 1)], claim(r"evergraph run examples/parameter_server.*"))
)


def waiting(pool, session, fetch):
    server_waits = entered(wait_for)
    future = pool.submit(session.run, fetch)
    assert eventually(server_waits) and not future.done()
    return future


def shared_queue():
    with tf.device("/job:ps"):
        return tf.FIFOQueue(1, tf.int32, shared_name="queue")


def test_a_server_that_never_starts_is_unavailable(make_cluster, monkeypatch):
    monkeypatch.setenv("EVERGRAPH_STARTUP_SECS", "0.2")
    (worker,), (server,) = make_cluster()
    server.stop()
    with pytest.raises(tf.errors.UnavailableError, match=server.target.removeprefix("grpc://")):
        tf.Session(worker.target).run(shared_queue().size())


def test_a_lost_server_ends_waits_and_its_successor_aborts_old_sessions(make_cluster):
    (worker,), (server,) = make_cluster()
    queue = shared_queue()
    size = queue.size()
    with ThreadPoolExecutor() as pool, tf.Session(worker.target) as session:
        future = waiting(pool, session, queue.dequeue())
        server.stop()
        assert isinstance(future.exception(PATIENCE), (tf.errors.UnavailableError, tf.errors.AbortedError))
        successor = tf.train.Server(server.server_def)
        assert tf.Session(worker.target).run(size) == 0

        def has_reconnected():
            return not isinstance(pool.submit(session.run, size).exception(), tf.errors.UnavailableError)

        assert eventually(has_reconnected)
        with pytest.raises(tf.errors.AbortedError, match="restarted"):
            session.run(size)
    successor.stop()


def test_closing_a_session_cancels_its_wait_and_takes_no_element(worker):
    queue = shared_queue()
    other = tf.Session(worker.sess_str)
    with ThreadPoolExecutor() as pool:
        future = waiting(pool, other, queue.dequeue())
        other.close()
        assert isinstance(future.exception(PATIENCE), tf.errors.CancelledError)
    worker.run(queue.enqueue(4))
    assert worker.run(queue.dequeue()) == 4


def test_closing_a_session_while_it_connects_cancels_its_run(worker, monkeypatch):
    connect = Peer.__init__

    def close_first(*arguments):
        worker.close()
        connect(*arguments)

    monkeypatch.setattr(Peer, "__init__", close_first)
    with pytest.raises(tf.errors.CancelledError):
        worker.run(shared_queue().size())


def test_waiting_for_a_worker_that_is_gone_aborts(make_cluster, monkeypatch):
    monkeypatch.setenv("EVERGRAPH_PEER_TIMEOUT_SECS", "1")
    # Without pings, for which that time is too short on a busy machine.
    monkeypatch.setattr(Settings, "transport_options", lambda _: [])
    workers, _ = make_cluster(2)
    with tf.device("/job:ps"):
        accumulator = tf.ConditionalAccumulator(tf.float32, (), shared_name="gradients")
    chief, other = (tf.Session(worker.target) for worker in workers)
    other.run(accumulator.apply_grad(1.0))
    with ThreadPoolExecutor() as pool, chief:
        future = waiting(pool, chief, accumulator.take_grad(2))
        other.close()
        with pytest.raises(tf.errors.AbortedError, match="has waited 1 s"):
            future.result(PATIENCE)


@pytest.fixture
def launch(tmp_path):
    server, *workers = free_addresses(3)
    started = []

    def start(job, index):
        flags = {"ps_hosts": server, "worker_hosts": ",".join(workers)}
        flags |= {"train_dir": tmp_path, "steps": 10**9}
        command = [sys.executable, "-m", *TASKS[job, index].text.split()]
        command += [f"--{name}={value}" for name, value in flags.items()]
        environment = {**os.environ, "OMP_NUM_THREADS": "1"}
        started.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=ROOT)
        )
        return started[-1]

    start.server_address = server
    yield start
    for process in started:
        process.kill()
        process.communicate()


def progress(process):
    """The step and the loss that a worker prints next."""
    _, step, _, loss = process.stdout.readline().split()
    return int(step), float(loss)


def train_past(process, step):
    while (seen := progress(process))[0] <= step:
        pass
    return seen


def test_the_example_survives_the_death_of_a_worker_and_of_the_server(launch, tmp_path, monkeypatch):
    server, chief, worker = launch("ps", 0), launch("worker", 0), launch("worker", 1)
    step, _ = train_past(worker, 80)
    worker.kill()
    worker.wait()
    worker = launch("worker", 1)
    step, _ = train_past(chief, step + 10)
    assert progress(worker)[0] > step

    # A frozen server keeps its connections open, as a machine that loses power does.
    monkeypatch.setenv("EVERGRAPH_PEER_TIMEOUT_SECS", "1")
    global_step = tf.train.create_global_step()
    with tf.Session("grpc://" + launch.server_address) as watcher:
        reached = watcher.run(global_step)
        server.send_signal(signal.SIGSTOP)
        os.waitpid(server.pid, os.WUNTRACED)
        with pytest.raises(tf.errors.UnavailableError):
            watcher.run(global_step, options=tf.RunOptions(timeout_in_ms=1000 * PATIENCE))
    monkeypatch.undo()
    server.kill()
    server.wait()
    saved = int(tf.train.latest_checkpoint(tmp_path).rpartition("-")[2])
    launch("ps", 0)

    with tf.train.MonitoredTrainingSession("grpc://" + launch.server_address, is_chief=False) as watcher:
        assert watcher.run(global_step) >= saved >= 50
    for process in chief, worker:
        assert train_past(process, reached + 60)[1] < 0.5
