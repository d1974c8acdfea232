"""How a checkpoint differs from another, or from a graph."""

from __future__ import annotations

import difflib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evergraph.formats.checkpoint import Reader
from evergraph.inspection.checkpoints.contents import (
    Advance,
    Entry,
    as_numbers,
    byte_count,
    is_whole,
    stored_parts,
)

if TYPE_CHECKING:
    from evergraph.inspection.variables.keras_models import WeightNames
    from evergraph.inspection.variables.records import Record

_CHUNK = 1 << 20
# Ranking takes time for each pair of names, and nobody reads this far.
_MOST_RANKED = 200


class Difference(NamedTuple):
    """`kind` is only_in_first, only_in_second, mismatch or values."""

    kind: str
    key: str
    detail: str


def saved_entries(records: Iterable[Record]) -> dict[str, Entry]:
    """What a default Saver would store of a graph."""
    return {
        record.part_of or record.name: Entry(record.dtype, record.whole_shape or record.shape)
        for record in records
        if "global" in record.collections or not record.knows_collections
    }


def keras_entries(
    stored: Mapping[str, Sequence[str]], records: Mapping[str, Record], models: Sequence[WeightNames]
) -> dict[str, Entry]:
    """A model's weights under the keys of a Keras file, matched by the layers' order as `load_weights` does.

    Where no model has as many layers as the file, the largest is matched by name.
    """
    from evergraph.formats.hdf5.tensors import key_of

    def entries(model: WeightNames) -> dict[str, Entry]:
        is_alike = len(model) == len(stored)
        found = {}
        for (layer, names), keys in zip(model.items(), stored.values() if is_alike else [()] * len(model)):
            for key, name in itertools.zip_longest(keys[: len(names)], names):
                found[key or key_of(layer, name)] = Entry(records[name].dtype, records[name].shape)
        return found

    if not models:
        raise ValueError("The script had built no Keras model to compare the file with.")
    return entries(max(models, key=lambda model: (len(model) == len(stored), sum(map(len, model.values())))))


def compare_entries(first: Mapping[str, Entry], second: Mapping[str, Entry]) -> list[Difference]:
    """The keys that only one side has, or whose types or shapes conflict."""
    spare = {key: entry for key, entry in first.items() if key not in second}
    found = [Difference("only_in_first", key, str(entry)) for key, entry in spare.items()]
    for rank, key in enumerate(sorted(second.keys() - first.keys())):
        alike = (
            [other for other, entry in spare.items() if _fit(entry, second[key])]
            if rank < _MOST_RANKED
            else []
        )
        closest = difflib.get_close_matches(key, alike, 1, cutoff=0)
        found.append(
            Difference(
                "only_in_second", key, str(second[key]) + "".join(f"; perhaps {each}" for each in closest)
            )
        )
    return found + [
        Difference("mismatch", key, f"{entry} against {second[key]}")
        for key, entry in first.items()
        if key in second and not _fit(entry, second[key])
    ]


def _fit(stored: Entry, other: Entry) -> bool:
    """Only a graph, which is the other side, has unknown sizes."""
    if stored.dtype != other.dtype or stored.shape is None or other.shape is None:
        return stored.dtype == other.dtype
    return len(stored.shape) == len(other.shape) and all(
        b in (a, None) for a, b in zip(stored.shape, other.shape)
    )


def compare_values(
    first: Reader, second: Reader, common: Mapping[str, Entry], advance: Advance
) -> list[Difference]:
    found = []
    for key, entry in common.items():
        specs, others = stored_parts(first, key), stored_parts(second, key)
        if specs != others and not (is_whole(first, key) and is_whole(second, key)):
            found.append(Difference("mismatch", key, "different parts of it are stored"))
        else:
            parts = (
                (first.read(key, spec), second.read(key, spec))
                for spec in (specs if specs == others else [""])
            )
            if detail := _changes(parts, entry.dtype):
                found.append(Difference("values", key, detail))
        advance(byte_count(first, [key]))
    return found


def _changes(parts: Iterable[tuple[np.ndarray, np.ndarray]], dtype: str) -> str:
    size, count, largest = 0, 0, np.float64(0)
    chunks = (
        [as_numbers(side.ravel()[start : start + _CHUNK], dtype) for side in pair]
        for pair in parts
        for start in range(0, pair[0].size, _CHUNK)
    )
    for a, b in chunks:
        size += a.size
        differs = (a != b) & ((a == a) | (b == b))  # NaN on both sides is no change
        count += int(differs.sum())
        if differs.any() and dtype != "string":
            wide = np.result_type(a, np.float64)
            largest = np.maximum(largest, np.abs(a[differs].astype(wide) - b[differs]).max())
    extent = "" if dtype == "string" else f", by up to {largest:.3g}"
    return f"{count:,} of {size:,} differ{extent}" if count else ""
