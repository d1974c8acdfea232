"""Many seeds from one."""

from __future__ import annotations

import hashlib


class SeedStream:
    """Each call gives a new seed that depends on `seed` and `salt`, or None if `seed` is None."""

    def __init__(self, seed: int | SeedStream | None, salt: str) -> None:
        self.original_seed: int | None = seed.original_seed if isinstance(seed, SeedStream) else seed
        self.salt, self._counter = salt, 0

    def __call__(self) -> int | None:
        self._counter += 1
        if self.original_seed is None:
            return None
        state = repr((self.original_seed, self._counter, self.salt))
        return int.from_bytes(hashlib.sha512(state.encode()).digest(), "big")
