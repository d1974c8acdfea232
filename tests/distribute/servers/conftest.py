import pytest

from evergraph import tf
from evergraph.distribute.servers.peer import Peer


@pytest.fixture
def make_cluster():
    """Starts in-process servers. A worker reaches the others through gRPC, as it would across machines."""
    started = []

    def make(workers=1, servers=1):
        jobs = tf.test.create_local_cluster(workers, servers)
        started.extend(jobs[0] + jobs[1])
        return jobs

    yield make
    for server in started:
        server.stop()


@pytest.fixture
def worker(make_cluster):
    """A session on the one worker of a cluster with two parameter servers."""
    with tf.Session(make_cluster(1, 2)[0][0].target) as session:
        yield session


@pytest.fixture
def traffic(monkeypatch):
    """The bytes of values that each call has sent and received."""
    calls, start = [], Peer.start

    def counted(self, script, values, in_background):
        wait = start(self, script, values, in_background)

        def reply():
            answer = wait()
            calls.append(len(values) + len(answer.values))
            return answer

        return reply

    monkeypatch.setattr(Peer, "start", counted)
    return calls
