"""A file that stays the one that was opened, whatever takes its name later."""

from __future__ import annotations

import contextlib
import io
import os
import weakref
from collections.abc import Iterator
from typing import Any, BinaryIO

from evergraph import errors
from evergraph.platform.files import accessing


class OpenFile:
    """Any number of threads and forked children may read it at once. It closes when it is dropped.

    Windows cannot replace a file that is open. There it is opened for each read, which fails once it is gone.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._descriptor: int | None = None
        with accessing(path), open(path, "rb", buffering=0) as file:
            self._status = os.fstat(file.fileno())
            if hasattr(os, "preadv"):
                self._descriptor = os.dup(file.fileno())
                weakref.finalize(self, os.close, self._descriptor).atexit = False

    def is_replaced(self) -> bool:
        """Whether its name now leads to another file, or to none."""
        try:
            return not os.path.samestat(self._status, os.stat(self.path))
        except FileNotFoundError:
            return True

    @contextlib.contextmanager
    def reading(self) -> Iterator[BinaryIO]:
        """The file, at a position of its own."""
        with accessing(self.path):
            if self._descriptor is not None:
                yield io.BufferedReader(_Cursor(self._descriptor))
                return
            with open(self.path, "rb") as file:
                if self.is_replaced():
                    raise errors.DataLossError.of(
                        f"{self.path} was replaced while it was open. Open it again."
                    )
                yield file


class _Cursor(io.RawIOBase):
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._position = 0

    def fileno(self) -> int:
        return self._descriptor

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, os.fstat(self._descriptor).st_size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        count = os.preadv(self._descriptor, [buffer], self._position)
        self._position += count
        return count
