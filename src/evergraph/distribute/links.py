"""Encrypted connections between workers that have proved to each other that they belong together."""

from __future__ import annotations

import contextlib
import json
import queue
import selectors
import socket
import ssl
import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from evergraph.distribute.addresses import address_of, listening_socket
from evergraph.distribute.credentials import Credentials, Role

POLL_SECS = 0.05
_NOTE_BYTES = 1024
_CHUNK_BYTES = 1 << 18
_NOTHING = memoryview(b"")

Note = dict[str, Any]


class Patience(NamedTuple):
    """How long a peer may be silent, and a function that raises when the run must end anyway."""

    seconds: float
    check_cancelled: Callable[[], None] = lambda: None

    def check(self, since: float, awaited: str) -> None:
        self.check_cancelled()
        if time.monotonic() - since > self.seconds:
            raise TimeoutError(f"Timed out waiting for {awaited}.")


class Link:
    """One connection. TLS works in memory, as on a socket it would make three system calls for each 16 kB."""

    def __init__(self, connection: socket.socket, context: ssl.SSLContext, role: Role) -> None:
        self.connection, self.role = connection, role
        host, port = connection.getpeername()[:2]
        self.host: str = host.removeprefix("::ffff:")  # An IPv4 caller of an IPv6 socket.
        self.address = address_of(self.host, port)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.setblocking(False)
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=role == "server")
        self._unsent, self._arrived = _NOTHING, memoryview(bytearray(_CHUNK_BYTES))

    def close(self) -> None:
        # Closing alone would tell the peer nothing while a forked child still has the socket.
        with contextlib.suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
        self.connection.close()

    def _flush(self) -> None:
        self._unsent = self._unsent or memoryview(self._outgoing.read())
        with contextlib.suppress(BlockingIOError):
            while self._unsent:
                self._unsent = self._unsent[self.connection.send(self._unsent) :]

    def _fill(self) -> bool:
        try:
            count = self.connection.recv_into(self._arrived)
        except BlockingIOError:
            return False
        if not count:
            raise ConnectionError(f"The worker at {self.address} hung up.")
        self._incoming.write(self._arrived[:count])
        return True

    @property
    def is_sending(self) -> bool:
        return bool(self._unsent or self._outgoing.pending)

    def send_some(self, data: memoryview) -> memoryview:
        """Send without waiting. The result is what remains of `data`."""
        self._flush()
        while data and not self._unsent:
            data = data[self._tls.write(data[:_CHUNK_BYTES]) :]
            self._flush()
        return data

    def receive_some(self, room: memoryview) -> memoryview:
        """Receive without waiting. The result is what remains of `room`."""
        while room:
            try:
                count = self._tls.read(min(len(room), _CHUNK_BYTES), room)
            except ssl.SSLWantReadError:
                if self._fill():
                    continue
                break
            if not count:
                raise ConnectionError(f"The worker at {self.address} hung up.")
            room = room[count:]  # type: ignore[index]  # Given a buffer, `read` returns a number.
        return room

    def hears_within(self, patience: Patience) -> bool:
        """Whether the peer sends anything. It stays unread."""
        began = time.monotonic()
        while not (self._tls.pending() or self._incoming.pending or self._fill()):
            patience.check_cancelled()
            if time.monotonic() - began >= patience.seconds:
                return False
            _wait(None, self)
        return True

    def send_note(self, note: Note, patience: Patience) -> None:
        data = json.dumps(note).encode().ljust(_NOTE_BYTES)
        assert len(data) == _NOTE_BYTES
        transfer(self, memoryview(data), self, _NOTHING, patience)

    def receive_note(self, patience: Patience) -> Note:
        data = bytearray(_NOTE_BYTES)
        transfer(self, _NOTHING, self, memoryview(data), patience)
        return json.loads(data)

    def _shake_hands(self, patience: Patience) -> None:
        began = time.monotonic()
        while True:
            with contextlib.suppress(ssl.SSLWantReadError):
                return self._tls.do_handshake()
            self._flush()
            if not self._fill():
                _wait(self if self.is_sending else None, self)
            patience.check(began, f"the worker at {self.address}")

    def authenticate(self, credentials: Credentials, patience: Patience) -> None:
        try:
            self._shake_hands(patience)
        except ssl.SSLError as error:
            raise credentials.refusal(self.address, str(error)) from None
        self.send_note({"proof": credentials.proof(self.role)}, patience)
        certificate = ssl.DER_cert_to_PEM_cert(self._tls.getpeercert(True) or b"").encode()
        other: Role = "server" if self.role == "client" else "client"
        if not credentials.accepts(self.receive_note(patience)["proof"], other, certificate):
            raise credentials.refusal(self.address, "The token is missing or wrong.")


def _wait(sender: Link | None, receiver: Link | None) -> None:
    events = {sender: selectors.EVENT_WRITE}
    events[receiver] = events.get(receiver, 0) | selectors.EVENT_READ
    # `poll` needs one system call where `epoll` needs five. Windows has neither.
    with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
        for link in filter(None, events):
            selector.register(link.connection, events[link])
        selector.select(POLL_SECS)


def transfer(sender: Link, data: memoryview, receiver: Link, room: memoryview, patience: Patience) -> None:
    """Send `data` and fill `room` at the same time: if every worker sent first, all could wait for ever."""
    since = time.monotonic()
    while True:
        before = len(data) + len(room)
        data, room = sender.send_some(data), receiver.receive_some(room)
        if not (data or room or sender.is_sending):
            return
        if len(data) + len(room) < before:
            since = time.monotonic()
        patience.check(since, f"the worker at {(receiver if room else sender).address}")
        _wait(sender if sender.is_sending else None, receiver if room else None)


def dial(host: str, port: int, credentials: Credentials, note: Note, patience: Patience) -> Link:
    with contextlib.ExitStack() as unless_admitted:
        connection = unless_admitted.enter_context(socket.create_connection((host, port), patience.seconds))
        link = Link(connection, credentials.ssl_context("client"), "client")
        link.authenticate(credentials, patience)
        link.send_note(note, patience)
        unless_admitted.pop_all()
    return link


class Listener:
    """A free port. Each caller is checked in a thread of its own, so that a stranger can hold up nothing."""

    def __init__(self, host: str, credentials: Credentials, greeting_secs: float) -> None:
        self._credentials, self._context = credentials, credentials.ssl_context("server")
        # A ticket would lie unread at a worker that only sends, and turn its exit into a reset.
        self._context.num_tickets = 0
        self._patience = Patience(greeting_secs)
        self._admitted: queue.SimpleQueue[tuple[Link, Note]] = queue.SimpleQueue()
        self._socket = listening_socket(host)
        self._socket.settimeout(POLL_SECS)
        self.port: int = self._socket.getsockname()[1]
        self._is_open = True
        threading.Thread(target=self._accept, name="evergraph-listener", daemon=True).start()

    def close(self) -> None:
        self._is_open = False

    def _accept(self) -> None:
        with self._socket:
            while self._is_open:
                with contextlib.suppress(OSError):
                    threading.Thread(target=self._greet, args=[self._socket.accept()[0]], daemon=True).start()

    def _greet(self, connection: socket.socket) -> None:
        try:
            link = Link(connection, self._context, "server")
            link.authenticate(self._credentials, self._patience)
            self._admitted.put((link, link.receive_note(self._patience)))
        except Exception:  # Whatever a stranger sends, the workers go on.
            connection.close()

    def next_caller(self) -> tuple[Link, Note] | None:
        """An admitted worker and what it said, if one comes within a moment."""
        try:
            return self._admitted.get(timeout=POLL_SECS)
        except queue.Empty:
            return None
