"""Opening a checkpoint by any of its names, and describing what it holds."""

from __future__ import annotations

import contextlib
import math
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evergraph import errors
from evergraph.formats.checkpoint import Reader, dtype_name, open_checkpoint, region_shape, slice_spec
from evergraph.formats.checkpoint.locating import shard_pattern
from evergraph.formats.checkpoint.tensors import STORAGE_TYPES
from evergraph.formats.hdf5 import is_hdf5_file
from evergraph.formats.model_files import holds_model
from evergraph.graph import Dims, dtypes
from evergraph.inspection.wording import shape_text

# Called with the number of bytes that were just dealt with.
Advance = Callable[[int], None]


class Entry(NamedTuple):
    dtype: str
    shape: Dims

    def __str__(self) -> str:
        return f"{self.dtype} {shape_text(self.shape)}"


def _is_graph_or_its_folder(path: Path) -> bool:
    if (
        os.path.exists(f"{str(path).removesuffix('.meta')}.index")
        or (path / "variables/variables.index").exists()
    ):
        return False
    return holds_model(path) and not (path / "checkpoint").is_file()


def _weights_of_model(path: str) -> Reader:
    from evergraph.inspection.models.locating import find_model  # it brings torch
    from evergraph.inspection.models.weights import open_weights

    return open_weights(find_model(path))


def open_named(path: str) -> Reader:
    """Open a prefix, one of its files, a folder's latest, or the weights of any stored model."""
    if is_hdf5_file(path):
        from evergraph.formats.hdf5.tensors import KerasReader

        return KerasReader(path)
    if _is_graph_or_its_folder(Path(path)):
        return _weights_of_model(path)
    if not os.path.isdir(path):
        prefix = re.sub(r"\.(index|meta|data-\d{5}-of-\d{5})$", "", path)
        return open_checkpoint(prefix if os.path.exists(prefix + ".index") else shard_pattern(prefix) or path)
    if os.path.exists((saved := os.path.join(path, "variables", "variables")) + ".index"):
        return open_checkpoint(saved)
    from evergraph.saving.checkpoint_reader import (
        checkpoint_prefix,  # it brings torch, which the rest does without
    )

    try:
        return open_checkpoint(checkpoint_prefix(path))
    except errors.NotFoundError as error:
        # The state file of a downloaded model holds its author's paths.
        with contextlib.suppress(ValueError):
            return _weights_of_model(path)
        raise ValueError(
            f"Cannot open the latest checkpoint of {path}. Name one by its prefix. {error}"
        ) from None


def entries_of(reader: Reader) -> dict[str, Entry]:
    """The keys in order, with their types and shapes."""
    return {
        key: Entry(dtypes.as_dtype(dtype).name if dtype in STORAGE_TYPES else dtype_name(dtype), shape)
        for key, (dtype, shape, _) in sorted(reader.tensors.items())
    }


def byte_count(reader: Reader, keys: Iterable[str]) -> int:
    """The size of some tensors' data, not counting strings."""
    tensors = (reader.tensors[key] for key in keys)
    kinds = ((STORAGE_TYPES.get(tensor.dtype), tensor.shape) for tensor in tensors)
    return sum(
        kind.itemsize * math.prod(shape) for kind, shape in kinds if kind is not None and not kind.hasobject
    )


def stored_parts(reader: Reader, key: str) -> list[str]:
    """The slice specifications under which a tensor is stored; one empty one if it is in one piece."""
    _, shape, regions = reader.tensors[key]
    return sorted(slice_spec(shape, region) for region in regions if region) or [""]


def is_whole(reader: Reader, key: str) -> bool:
    """A Saver may be given only some parts of a variable, and TensorFlow stores some slots in that way."""
    _, shape, regions = reader.tensors[key]
    return not regions or sum(math.prod(region_shape(each, shape)) for each in regions) >= math.prod(shape)


def as_numbers(stored: np.ndarray, dtype: str) -> np.ndarray:
    """Stored values in a type that NumPy computes with. A bfloat16 is the upper half of a float32."""
    return (
        np.asarray(stored.astype(np.uint32) << np.uint32(16)).view(np.float32)
        if dtype == "bfloat16"
        else stored
    )
