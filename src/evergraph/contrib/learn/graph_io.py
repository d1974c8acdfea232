"""`read_batch_features` and its relatives: batches from files, through queues."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from evergraph.contrib.learn.model_fn import Tensors
from evergraph.data.batching import batch_join, shuffle_batch_join
from evergraph.data.input_producers import string_input_producer
from evergraph.graph import Tensor, name_scope
from evergraph.ops.parsing import parse_example
from evergraph.ops.queues.readers import ReaderBase, TFRecordReader
from evergraph.platform import gfile

Patterns = str | Sequence[str]
ParseFn = Callable[[Tensor], Tensors]

_KEY = "__key__"


def read_keyed_batch_examples(
    file_pattern: Patterns,
    batch_size: int | Tensor,
    reader: Callable[[], ReaderBase],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int | Tensor = 1,
    parse_fn: ParseFn | None = None,
    name: str | None = None,
    seed: int | None = None,
) -> tuple[Tensor, Tensors]:
    """A batch of the records' keys, and one of the records or of what `parse_fn` makes of them."""
    patterns = [file_pattern] if isinstance(file_pattern, str | bytes) else file_pattern
    paths = [path for pattern in patterns for path in gfile.glob(pattern)]
    if not paths:
        raise ValueError(f"No files match {file_pattern}.")
    if not isinstance(batch_size, Tensor) and not 0 < (batch_size or 0) < queue_capacity:
        raise ValueError(f"Invalid batch_size {batch_size}, with queue_capacity {queue_capacity}.")
    for label, count in ("num_threads", num_threads), ("read_batch_size", read_batch_size):
        if not isinstance(count, Tensor) and (count or 0) < 1:
            raise ValueError(f"Invalid {label} {count}.")
    reads_many = isinstance(read_batch_size, Tensor) or read_batch_size > 1
    with name_scope(name, "read_batch_examples"):
        files = string_input_producer(
            paths if randomize_input else sorted(paths),
            num_epochs,
            randomize_input,
            seed,
            name="file_name_queue",
        )

        def read() -> Tensors:
            keys, records = (
                reader().read_up_to(files, read_batch_size) if reads_many else reader().read(files)
            )
            parsed = parse_fn(records) if parse_fn else records
            return {**parsed, _KEY: keys} if isinstance(parsed, dict) else [keys, parsed]

        sources, keeps_rest = [read() for _ in range(num_threads)], num_epochs is not None
        if randomize_input:
            # The queue stays nearly full, so that it mixes as much as it can.
            reserve = (
                int(0.4 * queue_capacity)
                if isinstance(batch_size, Tensor)
                else max(queue_capacity - 3 * batch_size, batch_size)
            )
            batch = shuffle_batch_join(
                sources,
                batch_size,
                queue_capacity,
                reserve,
                seed,
                reads_many,
                allow_smaller_final_batch=keeps_rest,
            )
        else:
            batch = batch_join(
                sources, batch_size, queue_capacity, reads_many, allow_smaller_final_batch=keeps_rest
            )
    return (batch.pop(_KEY), batch) if isinstance(batch, dict) else (batch[0], batch[1])


def read_batch_examples(
    file_pattern: Patterns,
    batch_size: int | Tensor,
    reader: Callable[[], ReaderBase],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int | Tensor = 1,
    parse_fn: ParseFn | None = None,
    name: str | None = None,
    seed: int | None = None,
) -> Tensors:
    """`read_keyed_batch_examples` without the keys."""
    return read_keyed_batch_examples(**locals())[1]


def read_keyed_batch_features(
    file_pattern: Patterns,
    batch_size: int | Tensor,
    features: Mapping[str, object],
    reader: Callable[[], ReaderBase],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    feature_queue_capacity: int = 100,
    num_enqueue_threads: int = 2,
    parse_fn: ParseFn | None = None,
    name: str | None = None,
    read_batch_size: int | Tensor | None = None,
) -> tuple[Tensor, dict[str, Tensors]]:
    """A batch of keys, and the parsed `Example` records.

    The step that takes a batch parses it, so batches keep their order, and `feature_queue_capacity` and
    `num_enqueue_threads` change nothing.
    """
    with name_scope(name, "read_batch_features"):
        keys, records = read_keyed_batch_examples(
            file_pattern,
            batch_size,
            reader,
            randomize_input,
            num_epochs,
            queue_capacity,
            reader_num_threads,
            batch_size if read_batch_size is None else read_batch_size,
            parse_fn,
        )
        return keys, parse_example(records, features)


def read_batch_features(
    file_pattern: Patterns,
    batch_size: int | Tensor,
    features: Mapping[str, object],
    reader: Callable[[], ReaderBase],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    feature_queue_capacity: int = 100,
    reader_num_threads: int = 1,
    num_enqueue_threads: int = 2,
    parse_fn: ParseFn | None = None,
    name: str | None = None,
    read_batch_size: int | Tensor | None = None,
) -> dict[str, Tensors]:
    """`read_keyed_batch_features` without the keys."""
    return read_keyed_batch_features(**locals())[1]


def read_batch_record_features(
    file_pattern: Patterns,
    batch_size: int | Tensor,
    features: Mapping[str, object],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    name: str | None = "dequeue_record_examples",
) -> dict[str, Tensors]:
    """`read_batch_features` for TFRecord files."""
    return read_batch_features(**locals(), reader=TFRecordReader)
