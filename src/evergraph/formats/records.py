"""TFRecord files: each record is a length, the length's checksum, the data and the data's checksum."""

from __future__ import annotations

import dataclasses
import io
import logging
import os
import struct
import types
import weakref
import zlib
from collections.abc import Generator, Iterator
from typing import Any, BinaryIO, ClassVar, Self

from evergraph import errors
from evergraph.formats.encoding import Malformed, checksum
from evergraph.platform.files import PathLike, accessing, as_op_error

_HEADER = struct.Struct("<QI")
_LENGTH = struct.Struct("<Q")
_CHECKSUM = struct.Struct("<I")
_BUFFER_SIZE = 256 * 1024
_PIECE_SIZE = 16 * 1024 * 1024
_ENDED = types.SimpleNamespace(eof=True, unused_data=b"")


class TFRecordCompressionType:
    NONE = 0
    ZLIB = 1
    GZIP = 2


@dataclasses.dataclass
class TFRecordOptions:
    """A record file's compression, and zlib's settings for it."""

    compression_type: int | str | None = None
    flush_mode: int | None = None
    input_buffer_size: int | None = None
    output_buffer_size: int | None = None
    window_bits: int | None = None
    compression_level: int | None = None
    compression_method: int | None = None
    mem_level: int | None = None
    compression_strategy: int | None = None

    compression_type_map: ClassVar[dict[int, str]] = {1: "ZLIB", 2: "GZIP", 0: ""}

    def __post_init__(self) -> None:
        self.get_compression_type_string(self.compression_type)

    @classmethod
    def get_compression_type_string(cls, options: Options) -> str:
        """`"GZIP"`, `"ZLIB"` or `""`, from options, a compression type or its name."""
        kind = options.compression_type if isinstance(options, TFRecordOptions) else options
        for number, name in cls.compression_type_map.items():
            if (kind or 0) in (number, name):
                return name
        raise ValueError(f'Not a valid compression_type: "{kind}". Use "GZIP", "ZLIB" or "".')

    def _zlib_window_bits(self) -> int | None:
        """The number that also selects zlib's container; None for no compression."""
        kind = self.get_compression_type_string(self)
        if not kind:
            return None
        return self.window_bits or zlib.MAX_WBITS + (16 if kind == "GZIP" else 0)

    def _compressor(self) -> Any:
        settings = {
            "wbits": self._zlib_window_bits(),
            "level": self.compression_level,
            "method": self.compression_method,
            "memLevel": self.mem_level or 9,
            "strategy": self.compression_strategy,
        }
        if settings["wbits"] is None:
            return None
        try:
            return zlib.compressobj(**{key: value for key, value in settings.items() if value is not None})  # type: ignore[arg-type]
        except ValueError:
            raise errors.InvalidArgumentError.of(f"deflateInit failed: zlib refuses {self}") from None


Options = TFRecordOptions | int | str | None


def _as_options(options: Options) -> TFRecordOptions:
    return options if isinstance(options, TFRecordOptions) else TFRecordOptions(options)


class TFRecordWriter:
    """Writes records to a new file. One that is never closed is completed when it is dropped, or at exit."""

    def __init__(self, path: PathLike, options: Options = None) -> None:
        options = _as_options(options)
        self._compressor = options._compressor()
        self._flush_mode = options.flush_mode
        with accessing(path) as self._path:
            self._file = open(self._path, "wb")  # noqa: SIM115
        self._finish = weakref.finalize(self, _finish, self._file, self._compressor, os.getpid())

    def _require_open(self) -> None:
        if self._file.closed:
            raise errors.FailedPreconditionError.of(f"The writer of {self._path} was previously closed")

    def write(self, record: bytes) -> None:
        if not isinstance(record, bytes):
            raise TypeError(f"expected bytes, {type(record).__name__} found")
        self._require_open()
        size = len(record)
        header = _HEADER.pack(size, checksum(_LENGTH.pack(size)))
        content = b"".join([header, record, _CHECKSUM.pack(checksum(record))])
        if self._compressor is not None:
            content = self._compressor.compress(content)
            if self._flush_mode and self._flush_mode != zlib.Z_FINISH:
                content += self._compressor.flush(self._flush_mode)
        try:
            self._file.write(content)
        except OSError as error:
            raise as_op_error(error, self._path) from None

    def flush(self) -> None:
        """Make all that was written readable by others."""
        self._require_open()
        with accessing(self._path):
            if self._compressor is not None:
                self._file.write(self._compressor.flush(zlib.Z_SYNC_FLUSH))
            self._file.flush()

    def close(self) -> None:
        self._finish.detach()
        if not self._file.closed:
            with accessing(self._path):
                _finish(self._file, self._compressor, os.getpid())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _finish(file: BinaryIO, compressor: Any, owner: int) -> None:
    # A forked child that exits must not end its parent's stream.
    if os.getpid() == owner:
        with file:
            if compressor is not None:
                file.write(compressor.flush())


class _Inflater(io.RawIOBase):
    """The decompressed bytes of one stream, or of several that were joined with `cat`."""

    def __init__(self, file: BinaryIO, window_bits: int) -> None:
        self._file = file
        # zlib writes a window of 9 bits when it is asked for 8.
        self._window_bits = window_bits + (window_bits in (8, 24, -8))
        self._stream: Any = None

    @property
    def cut_short(self) -> bool:
        return self._stream is not None and not self._stream.eof

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            pending = self._stream and (
                self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
            )
            pending = pending or self._file.read(_BUFFER_SIZE)
            if not self.cut_short:
                if not pending:
                    return 0
                if self._stream is not None and not pending.strip(
                    b"\0"
                ):  # Padding, as from a tape or a disk.
                    self._stream = _ENDED
                    continue
                self._stream = zlib.decompressobj(self._window_bits)
            content = self._stream.decompress(pending, len(buffer))
            if content or not pending:
                buffer[: len(content)] = content
                return len(content)


def decompressed(file: BinaryIO, options: TFRecordOptions) -> BinaryIO:
    """The content of any file that is compressed as `options` say. Reading it may raise zlib.error."""
    window_bits = options._zlib_window_bits()
    return file if window_bits is None else io.BufferedReader(_Inflater(file, window_bits), _BUFFER_SIZE)


def tf_record_iterator(path: PathLike, options: Options = None) -> Iterator[bytes]:
    """The records of a file. A damaged one raises DataLossError after the good ones before it."""
    window_bits = _as_options(options)._zlib_window_bits()
    with accessing(path) as local, open(local, "rb", _BUFFER_SIZE) as file:
        inflater = None if window_bits is None else _Inflater(file, window_bits)
        try:
            rest = yield from _records(
                file if inflater is None else io.BufferedReader(inflater, _BUFFER_SIZE)
            )
        except zlib.error as error:
            raise errors.DataLossError.of(f"inflate() failed on {local}: {error}") from None
        except Malformed as error:
            raise errors.DataLossError.of(f"{error} in {local}") from None
        if rest or (inflater is not None and inflater.cut_short):
            # TensorFlow ends quietly here, and programs read files that are still being written.
            logging.getLogger("tensorflow").warning("%s is cut short after its last whole record.", local)


def _records(stream: BinaryIO) -> Generator[bytes, None, bytes]:
    """Yield the records, and return what is there of a header after the last."""
    offset = 0
    while len(header := stream.read(_HEADER.size)) == _HEADER.size:
        size, expected = _HEADER.unpack(header)
        if checksum(header[: _LENGTH.size]) != expected:
            raise Malformed(f"corrupted record at {offset}{_compression_hint(header) if offset == 0 else ''}")
        record = stream.read(size) if size <= _PIECE_SIZE else _read_large(stream, size)
        footer = stream.read(_CHECKSUM.size)
        if len(record) < size or len(footer) < _CHECKSUM.size:
            raise Malformed(f"truncated record at {offset}")
        if footer != _CHECKSUM.pack(checksum(record)):
            raise Malformed(f"corrupted record at {offset}")
        yield record
        offset += _HEADER.size + size + _CHECKSUM.size
    return header


def _read_large(stream: BinaryIO, size: int) -> bytes:
    """Up to `size` bytes, with memory taken only for those that exist."""
    if stream.seekable():
        return stream.read(size) if stream.tell() + size <= os.fstat(stream.fileno()).st_size else b""
    content = io.BytesIO()
    while piece := stream.read(min(size - content.tell(), _PIECE_SIZE)):
        content.write(piece)
    return content.getvalue()


def _compression_hint(start: bytes) -> str:
    for kind, marks in ("GZIP", (b"\x1f\x8b",)), ("ZLIB", (b"x\x01", b"x^", b"x\x9c", b"x\xda")):
        if start.startswith(marks):
            return f' (the data looks compressed: pass the compression type "{kind}")'
    return ""
