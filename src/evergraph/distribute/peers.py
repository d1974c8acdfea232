"""The connections of a process to the others that train in step with it."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from evergraph import errors
from evergraph.distribute.membership import Membership
from evergraph.distribute.nccl import NcclGroup

if TYPE_CHECKING:
    from evergraph.distribute.ring import Ring


class OutOfStep(Exception):
    """All workers have found the same fault at the same point, so their connections are still good."""


class Peers:
    """Connects at the first collective, and again at the one after a failure."""

    def __init__(self, membership: Membership) -> None:
        self.membership = membership
        # Whether the chief has waited in vain for the others to save, since their last collective.
        self.saves_alone = False
        self._lock = threading.Lock()
        self._ring: Ring | None = None
        self._nccl: NcclGroup | None = None

    @property
    def is_connected(self) -> bool:
        return self._ring is not None

    @contextlib.contextmanager
    def talking(self, check_cancelled: Callable[[], None]) -> Iterator[Ring]:
        """Hold the connections for one collective. Any failure of theirs is an UnavailableError."""
        with self._lock:
            try:
                yield self._connected(check_cancelled)
            except OutOfStep as fault:
                raise errors.InvalidArgumentError.of(str(fault)) from None
            except BaseException as error:
                # Hanging up tells the workers that were waiting for this one, and not for the lost one.
                if self._ring:
                    self._ring.close()
                self._ring = self._nccl = None
                if not isinstance(error, (RuntimeError, OSError)):
                    raise
                rank, size, _ = self.membership
                raise errors.UnavailableError.of(
                    f"Worker {rank} of {size} cannot reach the others. One has ended, or did not answer "
                    f"within EVERGRAPH_COLLECTIVE_TIMEOUT. {error}"
                ) from None

    def _connected(self, check_cancelled: Callable[[], None]) -> Ring:
        if self._ring is None:
            # A program with one process need not load gRPC or TLS.
            from evergraph.distribute.rendezvous import meet

            self._ring = meet(self.membership, check_cancelled)
        self._ring.patience = self._ring.patience._replace(check_cancelled=check_cancelled)
        return self._ring

    def nccl(self) -> NcclGroup:
        """Only while `talking`."""
        assert self._ring
        self._nccl = self._nccl or NcclGroup(self.membership, self._ring)
        return self._nccl


_joined = Peers(Membership())


def join(membership: Membership) -> None:
    """Make this the process's place. Strategies with the same place share their connections."""
    global _joined
    if membership != _joined.membership:
        _joined = Peers(membership)


def joined_peers() -> Peers:
    return _joined
