"""Shared state that a server cannot hold for others: tables, readers, staging areas and iterators.

It stays in the process that uses it first, for all of that process's sessions, until the server forgets it.
The server only notes which process that is, so that no other one mistakes an empty copy for it.
"""

from __future__ import annotations

import os
import secrets
from dataclasses import dataclass, field

from evergraph.ops.core.context import Store

_ORIGIN = secrets.token_hex()
_HOMES: dict[int, Store] = {}


def this_process() -> bytes:
    return f"{_ORIGIN}/{os.getpid()}".encode()


@dataclass(frozen=True)
class Claim:
    owner: bytes
    key: int = field(default_factory=lambda: secrets.randbits(64))

    def home(self) -> Store:
        """Where this process keeps the state."""
        return _HOMES.setdefault(self.key, Store())

    def release(self) -> None:
        if home := _HOMES.pop(self.key, None):
            home.close()
