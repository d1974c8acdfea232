"""What a server holds: the state that outlives sessions, and the sessions that have joined it."""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from evergraph import errors
from evergraph.distribute.servers.claims import Claim
from evergraph.ops.core.context import Store

_DEFAULT_CONTAINER = ("", "localhost")


@dataclass(eq=False)
class Member:
    """A session of another task."""

    key: int
    address: str
    calls: int = 0
    has_left: bool = False
    # Others wait for its gradients or its updates, so even an orderly exit strands them.
    is_awaited: bool = False
    was_aborted: bool = False
    # When and where the first other member was lost, since this one joined.
    loss: tuple[float, str] | None = None


class _Caller(threading.local):
    member: Member
    is_connected: Callable[[], bool]
    began: float


class Container(Store):
    """A store whose waits end with the caller's connection, or when a peer's death leaves them stuck."""

    def __init__(self, task_name: str, patience_secs: float) -> None:
        super().__init__()
        self.task_name = task_name
        # Counts the resets. A session lasts for one epoch.
        self.epoch = 0
        self._patience_secs = patience_secs
        self._members: dict[int, Member] = {}
        self._changed = threading.Condition()
        self._caller = _Caller()

    def forgotten(self) -> errors.OpError:
        return errors.AbortedError.of(
            f"{self.task_name} does not know this session: it was restarted or reset, or the connection "
            "broke. Make a new session and restore the variables, as MonitoredTrainingSession does."
        )

    def join(self, address: str) -> Member:
        member = Member(secrets.randbits(64), address)
        with self._changed:
            self._members[member.key] = member
        return member

    def leave(self, key: int, orderly: bool) -> None:
        with self._changed:
            if (member := self._members.pop(key, None)) is None:
                return
            member.has_left = True
            # One that goes because it was aborted must not abort the others in turn, without end.
            if (member.is_awaited or not orderly) and not member.was_aborted:
                for other in self._members.values():
                    other.loss = other.loss or (time.monotonic(), member.address)
            if orderly:
                # Once a session is closed, none of its dequeues may take an element.
                self._changed.wait_for(lambda: not member.calls, timeout=1)

    @contextlib.contextmanager
    def serving(self, key: int, is_connected: Callable[[], bool], timeout: float | None) -> Iterator[Member]:
        """Run this thread's kernels on behalf of a member."""
        with self._changed:
            if (member := self._members.get(key)) is None:
                raise self.forgotten()
            member.calls += 1
        caller = self._caller
        caller.member, caller.is_connected, caller.began = member, is_connected, time.monotonic()
        self.run.deadline = None if timeout is None else caller.began + timeout
        try:
            yield member
        finally:
            with self._changed:
                member.calls -= 1
                self._changed.notify_all()

    def check_cancelled(self) -> None:
        # A session's store asks only when it is closed or has a deadline. Here there are other reasons.
        if interruption := self.interruption():
            raise interruption

    def interruption(self) -> errors.OpError | None:
        caller = self._caller
        member = caller.member
        if member.has_left or not caller.is_connected():
            return self.forgotten()
        if member.loss and time.monotonic() > max(member.loss[0], caller.began) + self._patience_secs:
            member.was_aborted = True
            return errors.AbortedError.of(
                f"The session at {member.loss[1]} is gone, and this run has waited {self._patience_secs:g} s "
                f"on {self.task_name} since. A new session waits for that task to come back."
            )
        return super().interruption()

    def claim(self, container: str, name: str, owner: bytes) -> Claim:
        return self.get((container, name, Claim), lambda: Claim(owner))

    def reset(self, containers: Sequence[str]) -> None:
        """Drop what the named containers hold, or else the default one, and end all sessions."""
        names = set(containers or _DEFAULT_CONTAINER)
        if names.intersection(_DEFAULT_CONTAINER):
            names.update(_DEFAULT_CONTAINER)
        with self._changed, self._lock:
            for member in self._members.values():
                member.has_left = True
            self._members.clear()
            self.epoch += 1
            keys = [key for key in self._items if isinstance(key, tuple) and key[0] in names]
            dropped = [self._items.pop(key) for key in keys]
        for item in dropped:
            if hasattr(item, "release"):
                item.release()
