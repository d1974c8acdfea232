"""Workers as threads, with real connections on loopback."""

import contextlib
import functools
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.distributed as dist

from evergraph import errors, tf
from evergraph.distribute import links
from evergraph.distribute.credentials import Credentials
from evergraph.distribute.membership import Membership
from evergraph.distribute.nccl import NcclGroup
from evergraph.distribute.rendezvous import meet
from tests.distribute.outsiders import Relay
from tests.ports import free_addresses

PATIENCE = links.Patience(60)


def together(work, addresses):
    """What `work(ring)` gives in each worker."""

    def worker(rank):
        with contextlib.closing(
            meet(Membership(rank, len(addresses), tuple(addresses)), lambda: None)
        ) as ring:
            return work(ring)

    with ThreadPoolExecutor(len(addresses)) as pool:
        return list(pool.map(worker, range(len(addresses))))


def rank_sum(ring):
    total = torch.tensor(ring.rank + 1)
    ring.all_reduce(total, torch.add)
    return int(total)


@pytest.mark.parametrize("size", [2, 3, 5])
def test_every_worker_gets_the_same_results(size):
    # The last is larger than any socket's buffer.
    shapes = [(), (0, 3), (2,), (7, 3), (3_000_001,)]
    values = [[torch.randn(shape, dtype=torch.float64) for shape in shapes] for _ in range(size)]
    rows = [torch.full((rank, 2), rank) for rank in range(size)]

    def work(ring):
        own = values[ring.rank]
        sums, largest, shared = ([value.clone() for value in own] for _ in range(3))
        for index in range(len(shapes)):
            ring.all_reduce(sums[index], torch.add)
            ring.all_reduce(largest[index], torch.maximum)
            ring.broadcast(shared[index], index % size)
        parts = [part * (rank == ring.rank) for rank, part in enumerate(rows)]
        ring.all_gather(parts)
        return sums, largest, shared, parts

    first, *others = together(work, free_addresses(size))

    columns = list(zip(*values))
    largest = [functools.reduce(torch.maximum, column) for column in columns]
    shared = [column[index % size] for index, column in enumerate(columns)]
    torch.testing.assert_close(first, (list(map(sum, columns)), largest, shared, rows))
    torch.testing.assert_close(others, [first] * len(others), rtol=0, atol=0)


def test_the_loss_of_one_worker_reaches_all():
    def work(ring):
        if ring.rank != 2:
            with pytest.raises(ConnectionError):
                rank_sum(ring)

    together(work, free_addresses(4))


def test_workers_may_have_started_servers_at_their_addresses():
    addresses = free_addresses(2)
    servers = [tf.train.Server({"worker": addresses}, task_index=index) for index in range(2)]

    assert [together(rank_sum, addresses) for _ in range(2)] == [[3, 3]] * 2
    for server in servers:
        server.stop()


def test_a_worker_of_another_cluster_is_told_so():
    addresses = tuple(free_addresses(3))
    with ThreadPoolExecutor() as pool:
        chief = pool.submit(meet, Membership(0, 2, addresses[:2]), lambda: None)
        with pytest.raises(errors.InvalidArgumentError, match="counts 3 workers, and the chief 2"):
            meet(Membership(1, 3, addresses), lambda: None)
        meet(Membership(1, 2, addresses[:2]), lambda: None).close()
        chief.result().close()


def test_workers_use_the_user_s_certificates_and_token(use_certificates, monkeypatch):
    use_certificates("colleague")
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "sésame")
    addresses = [address.replace("127.0.0.1", "localhost") for address in free_addresses(2)]

    assert together(rank_sum, addresses) == [3, 3]


def test_nccl_s_group_forms_with_gloo_in_its_place(monkeypatch):
    def gloo(store, rank, size, timeout):
        options = dist.ProcessGroupGloo._Options()
        options._devices = [dist.ProcessGroupGloo.create_device(hostname="127.0.0.1")]
        return dist.ProcessGroupGloo(store, rank, size, options)

    monkeypatch.setattr(dist, "ProcessGroupNCCL", gloo, raising=False)
    addresses = tuple(free_addresses(2))

    def work(ring):
        product = torch.tensor([ring.rank + 2])
        group = NcclGroup(Membership(ring.rank, 2, addresses), ring)
        group.all_reduce(product, "Mul")
        rank_sum(ring)  # Neither drops its group while the other needs it.
        return int(product)

    assert together(work, addresses) == [6, 6]


@pytest.fixture
def listen():
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(
            contextlib.closing(links.Listener("127.0.0.1", Credentials.from_environment(), 60))
        )


def call(port, **note):
    return links.dial("127.0.0.1", port, Credentials.from_environment(), note, PATIENCE)


def first_caller(listener):
    while not (caller := listener.next_caller()):
        pass
    return caller


@pytest.mark.parametrize("has_certificates", [False, True])
def test_strangers_neither_join_nor_hold_up_a_meeting(
    listen, monkeypatch, use_certificates, has_certificates
):
    use_certificates("ours" if has_certificates else None)
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "sésame")
    listener = listen()
    silent, noisy = (socket.create_connection(("127.0.0.1", listener.port)) for _ in range(2))
    noisy.sendall(b"GET / HTTP/1.1\r\n\r\n")
    with monkeypatch.context() as theirs, pytest.raises(errors.UnauthenticatedError):
        theirs.setenv("EVERGRAPH_CLUSTER_TOKEN", "wrong")
        call(listener.port, who="stranger")

    with silent, noisy, contextlib.closing(call(listener.port, who="worker")):
        assert first_caller(listener)[1] == {"who": "worker"}


def test_a_caller_that_trusts_the_listener_still_needs_its_own_certificate(listen, use_certificates):
    use_certificates("ours")
    listener = listen()
    use_certificates("theirs", authority="ours")

    with pytest.raises(ConnectionError):
        call(listener.port)
    assert listener.next_caller() is None


def test_the_network_sees_nothing_of_what_workers_send(listen):
    listener, data = listen(), b"confidential" * 100_000
    room = bytearray(len(data))

    with contextlib.closing(Relay(listener.port)) as relay, contextlib.closing(call(relay.port)) as link:
        links.transfer(link, memoryview(data), first_caller(listener)[0], memoryview(room), PATIENCE)

    assert room == data
    assert len(relay.seen) > len(data) and b"confidential" not in relay.seen
