"""A run's results, as a summary and as NumPy's files."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from evergraph.inspection.checkpoints.exporting import escaped_npz_keys
from evergraph.inspection.wording import shape_text, table
from evergraph.platform.files import replacing

_MOST_VALUES = 8
_MOST_CHARACTERS = 40


def _value_text(value: object) -> str:
    if isinstance(value, bytes):
        text = value[: 4 * _MOST_CHARACTERS].decode(errors="backslashreplace")
        return repr(text[:_MOST_CHARACTERS]) + "..." * (len(text) > _MOST_CHARACTERS)
    return f"{value:.6g}" if isinstance(value, float | complex) else str(value)


def _gist(values: np.ndarray) -> str:
    if values.size <= _MOST_VALUES or values.dtype.kind not in "biuf":
        shown = " ".join(map(_value_text, values.flat[:_MOST_VALUES].tolist()))
        return shown + " ..." * (values.size > _MOST_VALUES)
    is_finite = np.isfinite(values)
    finite = values[is_finite]
    parts = [f"{values.size - finite.size:,} NaN or infinite"] * (finite.size < values.size)
    if finite.size:
        place = np.unravel_index(np.argmax(values == finite.max()), values.shape)
        low, mean, high = (
            _value_text(x.item()) for x in (finite.min(), finite.mean(dtype="f8"), finite.max())
        )
        parts[:0] = [f"min {low}", f"mean {mean}", f"max {high} at {shape_text(tuple(map(int, place)))}"]
    return ", ".join(parts)


def _plain(value: object) -> np.ndarray:
    """A quantized type is a record with one field."""
    array = np.array(value, object) if isinstance(value, bytes) else np.asarray(value)
    return array.view(array.dtype[0]) if array.dtype.names else array


def summary_lines(results: Mapping[str, object]) -> list[str]:
    arrays = {name: _plain(value) for name, value in results.items()}
    return table(
        [
            (name, "string" if each.dtype.hasobject else each.dtype.name, shape_text(each.shape), _gist(each))
            for name, each in arrays.items()
        ]
    )


def _storable(name: str, value: object) -> np.ndarray:
    array = _plain(value)
    if not array.dtype.hasobject:
        return array
    if not all(isinstance(each, bytes) and not each.endswith(b"\0") for each in array.flat):
        raise ValueError(
            f"NumPy's files cannot hold {name}: it is a handle, or a string that ends in a zero byte."
        )
    return array.astype(bytes)


def write_results(path: Path, results: Mapping[str, object]) -> dict[str, str]:
    """Write one result as .npy, or any number as .npz. Returns the names that had to change."""
    arrays = {name: _storable(name, value) for name, value in results.items()}
    renamed = escaped_npz_keys(arrays) if path.suffix == ".npz" else {}
    with replacing(path) as file:
        if path.suffix == ".npy":
            (array,) = arrays.values()
            np.save(file, array, allow_pickle=False)
            return renamed
        with zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{renamed.get(name, name)}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
    return renamed
