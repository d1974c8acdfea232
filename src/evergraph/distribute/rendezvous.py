"""How a strategy's workers find each other.

The chief listens on a free port, and posts its number: at its own address under `TF_CONFIG`, or in torchrun's
store. Each worker calls it there, and learns where the next one in the ring listens.
"""

from __future__ import annotations

import contextlib
import datetime
import itertools
import os
import time
from collections.abc import Callable, Iterator

import torch.distributed as dist

from evergraph import errors
from evergraph.distribute.addresses import host_and_port
from evergraph.distribute.links import POLL_SECS, Link, Listener, Note, Patience, dial
from evergraph.distribute.membership import Membership
from evergraph.distribute.ring import Ring
from evergraph.distribute.servers.peer import Peer, Reminder
from evergraph.distribute.servers.server import Server
from evergraph.distribute.servers.service import SERVICES, Service
from evergraph.distribute.servers.settings import Settings, number_setting
from evergraph.ops.core.context import Store

_ATTEMPTS = itertools.count()


class _TaskBoard:
    """Under `TF_CONFIG`, the server at the chief's address. Many programs start one there themselves."""

    def __init__(self, address: str, settings: Settings) -> None:
        self._address, self._settings = address, settings

    def _own_service(self) -> Service | None:
        port = host_and_port(self._address)[1]
        return next((service for service in SERVICES.values() if service.port == port), None)

    @contextlib.contextmanager
    def posted(self, port: int) -> Iterator[None]:
        server = None if self._own_service() else Server({"chief": [self._address]})
        service = self._own_service()
        assert service
        service.meeting_port = port
        try:
            yield
        finally:
            service.meeting_port = 0
            if server:
                server.stop()

    def read(self) -> int:
        with contextlib.closing(Store()) as store, contextlib.suppress(errors.UnavailableError):
            peer = store.get(Peer, lambda: Peer(self._address, self._settings, store))
            return peer.try_to_join().meeting_port
        return 0


class _TorchrunBoard:
    """Anyone can write to this store, so it holds only a number that leads to a checked connection."""

    def __init__(self, seconds: float) -> None:
        self._store, _, _ = next(dist.rendezvous("env://", timeout=datetime.timedelta(seconds=seconds)))
        # The store outlives its workers, and still holds the ports of earlier attempts.
        self._key = f"evergraph/{os.environ.get('TORCHELASTIC_RESTART_COUNT', '0')}/{next(_ATTEMPTS)}"

    @contextlib.contextmanager
    def posted(self, port: int) -> Iterator[None]:
        self._store.set(self._key, str(port))
        yield

    def read(self) -> int:
        return int(self._store.get(self._key)) if self._store.check([self._key]) else 0


class _Meeting:
    def __init__(self, membership: Membership, patience: Patience, cleanup: contextlib.ExitStack) -> None:
        self._place, self._patience, self._cleanup = membership, patience, cleanup
        self._settings = settings = Settings.from_environment()
        self._board = (
            _TaskBoard(membership.addresses[0], settings)
            if membership.addresses
            else _TorchrunBoard(patience.seconds)
        )
        self._listener = Listener(membership.own_host(), settings.credentials, settings.peer_timeout_secs)
        cleanup.callback(self._listener.close)

    def _gather_workers(self) -> Note:
        """The chief's part. Like `_report`, it gives the host and the port of the following worker."""
        size, began, reminder = self._place.size, time.monotonic(), Reminder()
        callers: dict[int, tuple[Link, Note]] = {}
        with self._board.posted(self._listener.port):
            while missing := [rank for rank in range(1, size) if rank not in callers]:
                awaited = f"workers {missing}. One that lacks the cluster secret is refused, and told so"
                self._patience.check(began, awaited)
                reminder.still_waiting_for(awaited)
                if caller := self._listener.next_caller():
                    link, note = caller
                    self._cleanup.callback(link.close)
                    if note["size"] == size:
                        callers[note["rank"]] = caller
                    else:
                        link.send_note({"size": size}, self._patience)
        stops = {0: {"host": self._place.host_of(0), "port": self._listener.port}}
        for rank, (link, note) in callers.items():
            stops[rank] = {"host": self._place.host_of(rank, link.host), "port": note["port"]}
        for rank, (link, _) in callers.items():
            link.send_note({"size": size, **stops[(rank + 1) % size]}, self._patience)
        return stops[1]

    def _report(self) -> Note:
        rank, size, _ = self._place
        began, reminder, host = time.monotonic(), Reminder(), self._place.host_of(0)
        while not (port := self._board.read()):
            self._patience.check(began, f"the chief on {host}")
            reminder.still_waiting_for(f"the chief on {host}")
            time.sleep(POLL_SECS)
        note = {"rank": rank, "size": size, "port": self._listener.port}
        with contextlib.closing(dial(host, port, self._settings.credentials, note, self._patience)) as chief:
            answer = chief.receive_note(self._patience)
        if answer["size"] != size:
            raise errors.InvalidArgumentError.of(
                f"This task counts {size} workers, and the chief {answer['size']}. All need the same cluster."
            )
        return answer

    def form_ring(self) -> Ring:
        rank, size, _ = self._place
        stop = self._report() if rank else self._gather_workers()
        # All are known to have started, so the long wait for a slow one is over.
        brief = self._patience._replace(seconds=min(self._patience.seconds, self._settings.startup_secs))
        with contextlib.ExitStack() as unless_formed:
            following = dial(stop["host"], stop["port"], self._settings.credentials, {"after": rank}, brief)
            unless_formed.callback(following.close)
            began, before = time.monotonic(), (rank - 1) % size
            while not (caller := self._listener.next_caller()) or caller[1] != {"after": before}:
                brief.check(began, f"worker {before}")
            unless_formed.pop_all()
        return Ring(rank, size, following, caller[0], self._patience)


def meet(membership: Membership, check_cancelled: Callable[[], None]) -> Ring:
    patience = Patience(number_setting("EVERGRAPH_COLLECTIVE_TIMEOUT", 300, 1e9), check_cancelled)
    with contextlib.ExitStack() as cleanup:
        return _Meeting(membership, patience, cleanup).form_ring()
