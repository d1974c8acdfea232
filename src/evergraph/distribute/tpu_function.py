"""The number of TPU shards that code is being built for. Libraries ask, to choose their ordinary path."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator


class TpuContext(threading.local):
    number_of_shards: int | None = None

    def set_number_of_shards(self, number_of_shards: int | None) -> None:
        self.number_of_shards = number_of_shards


_CONTEXT = TpuContext()


def get_tpu_context() -> TpuContext:
    return _CONTEXT


@contextlib.contextmanager
def tpu_shard_context(number_of_shards: int) -> Iterator[None]:
    if _CONTEXT.number_of_shards is not None:
        raise NotImplementedError("tpu_shard_context cannot be nested.")
    _CONTEXT.set_number_of_shards(number_of_shards)
    try:
        yield
    finally:
        _CONTEXT.set_number_of_shards(None)
