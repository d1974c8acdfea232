"""Reading any region of a tensor, whichever regions it was stored in."""

from __future__ import annotations

import abc
import contextlib
import difflib
import itertools
import math
from collections.abc import Iterator

import numpy as np
from google.protobuf.message import DecodeError

from evergraph import errors
from evergraph.formats.checkpoint.tensors import (
    STORAGE_TYPES,
    Region,
    StoredTensor,
    bounds,
    dtype_name,
    parse_slice_spec,
    whole,
)
from evergraph.formats.encoding import Malformed


class Reader(abc.ABC):
    """An open checkpoint. Opening reads only the list of its tensors."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.tensors: dict[str, StoredTensor] = {}

    @abc.abstractmethod
    def _read_stored(self, name: str, region: Region | None, mapped: bool) -> np.ndarray:
        """One stored region, or with None a tensor that has no regions; checked against its checksum."""

    def find(self, name: str) -> StoredTensor:
        if name not in self.tensors:
            close = difflib.get_close_matches(name, self.tensors, n=3)
            hint = f" Similar keys: {', '.join(close)}" if close else ""
            raise errors.NotFoundError.of(f"Key {name} not found in checkpoint {self.path}.{hint}")
        return self.tensors[name]

    def read(self, name: str, spec: str = "", *, mapped: bool = False) -> np.ndarray:
        """A tensor in its storage type, or the part of it that `spec` names.

        With `mapped`, a large result may be a view of the file, which takes memory only once it is used.
        """
        tensor = self.find(name)
        if tensor.dtype not in STORAGE_TYPES:
            raise errors.UnimplementedError.of(
                f"{name} in {self.path} has the type {dtype_name(tensor.dtype)}, which cannot be read"
            )
        shape, region = parse_slice_spec(spec) if spec else (tensor.shape, whole(tensor.shape))
        if shape != tensor.shape:
            raise errors.InvalidArgumentError.of(
                f"tensor_name = {name}; shape in shape_and_slice spec {list(shape)} does not match the shape "
                f"stored in checkpoint {self.path}: {list(tensor.shape)}"
            )
        if not spec and not tensor.regions:
            return self._read_stored(name, None, mapped)
        return self._assemble(name, tensor, bounds(region, shape), mapped)

    def _assemble(self, name: str, tensor: StoredTensor, wanted: list[range], mapped: bool) -> np.ndarray:
        sources = []
        for region in tensor.regions or [None]:
            stored = bounds(region or whole(tensor.shape), tensor.shape)
            if all(common := _intersection(stored, wanted)):
                sources.append((region, stored, common))
        shape = tuple(map(len, wanted))
        covered = sum(math.prod(map(len, common)) for _, _, common in sources)
        if covered != math.prod(shape) or _any_overlap([common for _, _, common in sources]):
            raise errors.InvalidArgumentError.of(
                f"{self.path} does not have sufficient slices for partitioned tensor {name}: they must "
                f"cover the {math.prod(shape)} wanted elements once each, and hold {covered}"
            )
        # All are checked before the result is allocated, so the file's size bounds it.
        parts = [
            self._read_stored(name, region, mapped or len(sources) > 1)[_within(common, stored)]
            for region, stored, common in sources
        ]
        if len(parts) == 1:
            return parts[0]
        result = np.empty(shape, STORAGE_TYPES[tensor.dtype])
        for _, _, common in reversed(sources):
            result[_within(common, wanted)] = parts.pop()
        return result


def _intersection(a: list[range], b: list[range]) -> list[range]:
    return [range(max(x.start, y.start), min(x.stop, y.stop)) for x, y in zip(a, b)]


def _any_overlap(boxes: list[list[range]]) -> bool:
    return any(all(_intersection(a, b)) for a, b in itertools.combinations(boxes, 2))


def _within(inner: list[range], outer: list[range]) -> tuple:
    # The ellipsis keeps a scalar an array.
    return (*(slice(x.start - y.start, x.stop - y.start) for x, y in zip(inner, outer)), ...)


@contextlib.contextmanager
def parsing(path: str) -> Iterator[None]:
    """Report contents that make no sense as a DataLossError that names the file."""
    try:
        yield
    except (Malformed, DecodeError, UnicodeDecodeError) as error:
        raise errors.DataLossError.of(f"The checkpoint file {path} is damaged: {error}") from None
