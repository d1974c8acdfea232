"""The reader classes, whose methods add ops to the graph."""

from __future__ import annotations

from typing import Any

from evergraph.formats.records import TFRecordOptions
from evergraph.graph import Operation, Tensor, TensorLike, apply_op, dtypes


class ReaderBase:
    """Turns the work units in a queue of strings, mostly file names, into (key, value) records."""

    def __init__(self, reader_ref: Tensor, supports_serialize: bool = False) -> None:
        self.reader_ref = reader_ref
        self.supports_serialize = supports_serialize

    def _apply(self, action: str, name: str | None, *inputs: Any) -> Any:
        version = "V2" if self.reader_ref.dtype is dtypes.resource else ""
        return apply_op(f"Reader{action}{version}", [self.reader_ref, *inputs], name)

    def read(self, queue: Any, name: str | None = None) -> Any:
        """The next record. At the end of a file it takes the next name from `queue`."""
        return self._apply("Read", name, getattr(queue, "queue_ref", queue))

    def read_up_to(self, queue: Any, num_records: TensorLike, name: str | None = None) -> Any:
        """Vectors of the next keys and values. They are shorter at the end of each file."""
        return self._apply("ReadUpTo", name, getattr(queue, "queue_ref", queue), num_records)

    def num_records_produced(self, name: str | None = None) -> Tensor:
        return self._apply("NumRecordsProduced", name)

    def num_work_units_completed(self, name: str | None = None) -> Tensor:
        return self._apply("NumWorkUnitsCompleted", name)

    def serialize_state(self, name: str | None = None) -> Tensor:
        """A string for `restore_state`, if the reader `supports_serialize`."""
        return self._apply("SerializeState", name)

    def restore_state(self, state: TensorLike, name: str | None = None) -> Operation:
        return self._apply("RestoreState", name, state)

    def reset(self, name: str | None = None) -> Operation:
        """An op that drops the current file and clears the counts."""
        return self._apply("Reset", name)


class TextLineReader(ReaderBase):
    """Each line without its end, under the key `file:line`."""

    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        super().__init__(apply_op("TextLineReaderV2", [], name, skip_header_lines=skip_header_lines))


class TFRecordReader(ReaderBase):
    """Each record of TFRecord files, under the key `file:offset`."""

    def __init__(self, name: str | None = None, options: Any = None) -> None:
        compression = TFRecordOptions.get_compression_type_string(options)
        super().__init__(apply_op("TFRecordReaderV2", [], name, compression_type=compression))


class FixedLengthRecordReader(ReaderBase):
    """Records of one size, which start `hop_bytes` apart if that is given, under the key `file:number`."""

    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        hop_bytes: int | None = None,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        handle = apply_op(
            "FixedLengthRecordReaderV2",
            [],
            name,
            record_bytes=record_bytes,
            header_bytes=header_bytes,
            footer_bytes=footer_bytes,
            hop_bytes=hop_bytes,
            encoding=encoding,
        )
        super().__init__(handle)


class WholeFileReader(ReaderBase):
    """Each file's bytes, under its name."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(apply_op("WholeFileReaderV2", [], name), supports_serialize=True)


class IdentityReader(ReaderBase):
    """Each string of the queue, as both key and value."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(apply_op("IdentityReaderV2", [], name), supports_serialize=True)
