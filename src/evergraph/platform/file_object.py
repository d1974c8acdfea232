"""The file object of `tf.gfile`."""

from __future__ import annotations

import os
from typing import Any, BinaryIO, Self

from evergraph import errors
from evergraph.platform.files import PathLike, accessing

_MODES = ("r", "w", "a", "r+", "w+", "a+")


class GFile:
    """A file that opens at its first read or write. Text is UTF-8, and positions count bytes."""

    def __init__(self, name: PathLike, mode: str = "r") -> None:
        self._reader: BinaryIO | None = None
        self._writer: BinaryIO | None = None
        self.name = name
        self.mode = mode
        self._access = mode.replace("b", "")
        if self._access not in _MODES:
            raise errors.InvalidArgumentError.of(
                f"mode is not {' or '.join(map(repr, _MODES))}, with or without 'b': got {mode!r}"
            )

    def _reading(self, path: str) -> BinaryIO:
        if self._reader is None:
            if self._access in ("w", "a"):
                raise errors.PermissionDeniedError.of(f"File isn't open for reading: {path}")
            self._reader = open(path, "rb")  # noqa: SIM115
        return self._reader

    def _writing(self, path: str) -> BinaryIO:
        if self._writer is None:
            if self._access == "r":
                raise errors.PermissionDeniedError.of(f"File isn't open for writing: {path}")
            self._writer = open(path, "ab" if "a" in self._access else "wb")  # noqa: SIM115
        return self._writer

    def _decoded(self, content: bytes) -> Any:
        return content if "b" in self.mode else content.decode()

    def read(self, n: int = -1) -> Any:
        """The next `n` bytes, or all that remain."""
        with accessing(self.name) as path:
            return self._decoded(self._reading(path).read(n))

    def readline(self) -> Any:
        """The next line with its newline. Carriage returns are dropped, in binary mode too."""
        with accessing(self.name) as path:
            return self._decoded(self._reading(path).readline().replace(b"\r", b""))

    def readlines(self) -> list[Any]:
        return list(self)

    def write(self, file_content: str | bytes) -> None:
        """Append text or bytes, whatever the mode."""
        content = file_content.encode() if isinstance(file_content, str) else file_content
        with accessing(self.name) as path:
            self._writing(path).write(content)

    def size(self) -> int:
        with accessing(self.name) as path:
            return os.path.getsize(path)

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> None:
        """Move the place of reading. `position` is the old name of `offset`."""
        given = [value for value in (offset, position) if value is not None]
        if len(given) != 1:
            raise TypeError("seek() takes exactly one of offset and position")
        if whence not in (0, 1, 2):
            raise errors.InvalidArgumentError.of(f"Invalid whence argument: {whence}. Use 0, 1 or 2.")
        with accessing(self.name) as path:
            self._reading(path).seek(given[0], whence)

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        with accessing(self.name) as path:
            return (self._writing if self._access in ("w", "a") else self._reading)(path).tell()

    def flush(self) -> None:
        if self._writer is not None:
            with accessing(self.name):
                self._writer.flush()

    def close(self) -> None:
        files, self._reader, self._writer = (self._reader, self._writer), None, None
        for file in files:
            if file is not None:
                with accessing(self.name):
                    file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        # Programs rely on `GFile(...).write(...)` with no close.
        for file in filter(None, (self._reader, self._writer)):
            file.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    next = __next__
