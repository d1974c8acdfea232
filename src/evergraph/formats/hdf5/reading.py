"""Opening a Keras file, and finding its weights."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import json
import os
from collections.abc import Iterator
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from evergraph.formats.hdf5 import SIGNATURE
from evergraph.formats.hdf5.library import h5py
from evergraph.platform.files import PathLike, local_path

# A path, a binary file, or an `h5py.File` or `h5py.Group`.
Place: TypeAlias = PathLike | BinaryIO | h5py.Group

# Two additions to Keras's format, which Keras passes over.
OWN_WEIGHTS = "top_level_model_weights"
POSITIONS = "weight_positions"

_BEST_COMPRESSION = 1100
_OTHER_FILES = {
    b"version https://git-lfs": "is a Git LFS pointer. Run `git lfs pull` to get the file itself",
    b"<": "is a web page, as a failed download leaves. Download it again",
    b"PK\x03\x04": "is a zip archive. Unpack it, unless Keras 3 wrote it: TensorFlow 1 cannot read that",
    b"\x1f\x8b": "is compressed with gzip. Unpack it first",
    b"{": "holds JSON. Read a model's architecture with model_from_json",
}


@contextlib.contextmanager
def _parsing(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, LookupError, RuntimeError, TypeError, ValueError, OverflowError, MemoryError) as error:
        cause = "cut short, perhaps by an interrupted download" if "truncated" in str(error) else "damaged"
        raise OSError(f"The HDF5 file {path} is {cause}: {error}") from None


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else value.decode()


def _member(group: h5py.Group, name: str) -> Any:
    for part in filter(None, name.split("/")):
        link = group.get(part, getlink=True)
        if not isinstance(link, h5py.HardLink):
            raise KeyError(
                f"{name} is missing" if link is None else f"{name} is a link, which is not followed"
            )
        group = group[part]
    return group


def read_names(group: h5py.Group, name: str) -> list[str]:
    """A list of names. One that is too long for an attribute is in `name0`, `name1` and so on."""
    numbered = (f"{name}{number}" for number in itertools.count())
    keys = [name] if name in group.attrs else itertools.takewhile(group.attrs.__contains__, numbered)
    return [_text(each) for key in keys for each in group.attrs[key]]


class StoredWeight:
    """An array that is still in the file."""

    def __init__(self, path: str, group: h5py.Group, name: str) -> None:
        self._path, self.name, self._dataset = path, name, (dataset := _member(group, name))
        if not isinstance(dataset, h5py.Dataset) or dataset.dtype.kind not in "biufc":
            raise TypeError(f"{name} is not an array of numbers")
        if dataset.external or dataset.is_virtual:
            raise ValueError(f"{name} is kept in another file, which is not read")
        if dataset.nbytes > _BEST_COMPRESSION * dataset.id.get_storage_size():
            raise ValueError(f"{name} has the shape {dataset.shape}, but its values were not written")
        self.shape: tuple[int, ...] = dataset.shape
        self.dtype: np.dtype = dataset.dtype.newbyteorder("=")

    def read(self) -> np.ndarray:
        with _parsing(self._path):
            return np.asarray(self._dataset[()], self.dtype)


@dataclasses.dataclass
class StoredLayer:
    name: str
    weights: list[StoredWeight]
    positions: list[int] | None = None  # of each weight, in an order that freezing does not change


class KerasFile:
    """What `save` or `save_weights` of any Keras wrote. Damage is an OSError that names the file."""

    def __init__(self, root: h5py.Group, path: str) -> None:
        self._root, self.path = root, path
        with _parsing(path):
            is_whole = "model_weights" in root and not read_names(root, "layer_names")
            self._weights = _member(root, "model_weights") if is_whole else root
            # Keras 1 wrote neither with its weights.
            self.keras_version = _text(self._weights.attrs.get("keras_version", "1"))
            self.backend = _text(self._weights.attrs.get("backend", ""))

    def config(self, name: str) -> dict[str, Any] | None:
        """`model_config` or `training_config`."""
        with _parsing(self.path):
            return dict(json.loads(_text(self._root.attrs[name]))) if name in self._root.attrs else None

    def _layer(self, parent: h5py.Group, name: str) -> StoredLayer:
        group = _member(parent, name)
        weights = [StoredWeight(self.path, group, each) for each in read_names(group, "weight_names")]
        positions = [int(each) for each in group.attrs[POSITIONS]] if POSITIONS in group.attrs else None
        return StoredLayer(name, weights, positions)

    def has_layers(self) -> bool:
        with _parsing(self.path):
            return not {"layer_names", "layer_names0"}.isdisjoint(self._weights.attrs)

    def layers(self) -> list[StoredLayer]:
        """The layers that have weights."""
        if not self.has_layers():
            raise ValueError(f"{self.path} is an HDF5 file, but holds no weights of Keras 1.0 or later.")
        with _parsing(self.path):
            found = [self._layer(self._weights, name) for name in read_names(self._weights, "layer_names")]
        return [layer for layer in found if layer.weights]

    def own_weights(self) -> StoredLayer | None:
        """The model's weights that are in none of its layers."""
        with _parsing(self.path):
            return self._layer(self._weights, OWN_WEIGHTS) if OWN_WEIGHTS in self._weights else None

    def optimizer_weights(self) -> list[StoredWeight]:
        with _parsing(self.path):
            return (
                self._layer(self._root, "optimizer_weights").weights
                if "optimizer_weights" in self._root
                else []
            )


def _opened(file: BinaryIO, path: str) -> h5py.File:
    file.seek(0)
    start = file.read(64)
    try:
        with _parsing(path):
            return h5py.File(file, "r")
    except OSError:
        if start.startswith(SIGNATURE):
            raise
    causes = (cause for mark, cause in _OTHER_FILES.items() if start.lstrip().startswith(mark))
    raise OSError(
        f"Unable to open file: {path} {next(causes, 'is not an HDF5 file' if start else 'is empty')}."
    )


@contextlib.contextmanager
def open_keras_file(place: Place) -> Iterator[KerasFile]:
    """Only what this opens is closed again."""
    with contextlib.ExitStack() as stack:
        if isinstance(place, h5py.Group):
            yield KerasFile(place, place.file.filename)
            return
        # Through Python's file, HDF5 takes no lock and can reach no other file.
        file: Any = place
        if isinstance(file, str | bytes | os.PathLike):
            file = stack.enter_context(open(local_path(file), "rb"))
        path = str(getattr(file, "name", "in memory"))
        yield KerasFile(stack.enter_context(_opened(file, path)), path)
