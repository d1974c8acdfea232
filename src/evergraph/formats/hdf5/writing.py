"""Writing a Keras file that TensorFlow 1.15.5 reads with h5py 2."""

from __future__ import annotations

import contextlib
import errno
import io
import math
import os
import shutil
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from evergraph.formats.hdf5.library import h5py
from evergraph.formats.hdf5.reading import POSITIONS, Place
from evergraph.platform.files import local_path, put_in_place, scratch_path

HDF5_OBJECT_HEADER_LIMIT = 64512
_CHUNK_BYTES = 8 << 20


class _QuietFile(io.FileIO):
    """Keeps a full disk's error until it is closed. HDF5 cannot close a file after it has seen one."""

    _error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self._error = error
            return len(data)

    def truncate(self, size: int | None = None) -> int:
        return self.tell() if self._error else super().truncate(size)

    def close(self) -> None:
        error, self._error = self._error, None
        super().close()
        if error:
            raise error


@contextlib.contextmanager
def creating(place: Place) -> Iterator[h5py.Group]:
    """A group to fill. At a path, the file takes the place of the earlier one only once it is whole."""
    if isinstance(place, h5py.Group):
        yield place
        place.file.flush()
        return
    if not isinstance(place, str | bytes | os.PathLike):
        with h5py.File(place, "w") as root:
            yield root
        return
    path = os.path.realpath(local_path(place))
    if os.path.exists(path) and not os.path.isfile(path):
        raise OSError(errno.EISDIR, "Unable to create file: a folder or a device has that name", path)
    with scratch_path(path) as scratch:
        try:
            with io.BufferedRandom(_QuietFile(scratch, "x+")) as file, h5py.File(file, "w") as root:
                yield root
            if os.path.exists(path):
                shutil.copymode(path, scratch)
            put_in_place(scratch, path)
        except OSError as error:
            raise OSError(error.errno, f"Unable to create file: {error.strerror or error}", path) from None


def write_text(group: h5py.Group, name: str, text: str) -> None:
    """As bytes, which old Keras decodes."""
    group.attrs[name] = text.encode()


def write_names(group: h5py.Group, name: str, data: Sequence[str | bytes]) -> None:
    """A list of names, in as many attributes as it takes."""
    names = np.array([each.encode() if isinstance(each, str) else each for each in data], bytes)
    if not (count := HDF5_OBJECT_HEADER_LIMIT // names.itemsize):
        raise RuntimeError(f"A name in {name} is longer than HDF5's {HDF5_OBJECT_HEADER_LIMIT} bytes.")
    if len(names) <= count:
        group.attrs[name] = names
    for number, start in enumerate(range(0, len(names), count) if len(names) > count else ()):
        group.attrs[f"{name}{number}"] = names[start : start + count]


def unused_name(group: h5py.Group, name: str) -> str:
    """Eager variables, and layers of models that were built apart, can have one name."""
    candidates = (f"{name}_{number}" if number else name for number in range(1 << 30))
    return next(each for each in candidates if each not in group)


def write_weights(
    group: h5py.Group, names: Sequence[str], values: Sequence[np.ndarray], positions: Sequence[int] = ()
) -> None:
    """Each array has a checksum, which HDF5 verifies in every program that reads it."""
    stored = []
    for name, value in zip(names, map(np.asarray, values)):
        stored.append(unused_name(group, name))
        chunks = None
        if value.ndim and value.size:
            rows = math.ceil(len(value) / math.ceil(value.nbytes / _CHUNK_BYTES))
            chunks = (rows, *value.shape[1:])
        group.create_dataset(stored[-1], data=value, chunks=chunks, fletcher32=bool(chunks))
    write_names(group, "weight_names", stored)
    if 1 < len(positions) <= HDF5_OBJECT_HEADER_LIMIT // 4:
        group.attrs[POSITIONS] = np.array(positions, np.int32)
