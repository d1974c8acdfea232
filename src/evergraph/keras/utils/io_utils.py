"""`HDF5Matrix`."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

if TYPE_CHECKING:
    import h5py


class HDF5Matrix:
    """The rows from `start` to `end` of a dataset in an HDF5 file, read when they are indexed."""

    # Programs close the files through this.
    refs: dict[str | os.PathLike[str], h5py.File] = {}

    def __init__(
        self,
        datapath: str | os.PathLike[str],
        dataset: str,
        start: int = 0,
        end: int | None = None,
        normalizer: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        # Not at the top, or `from tensorflow.keras.utils import *` would need h5py.
        from evergraph.formats.hdf5.library import h5py

        self.refs[datapath] = h5py.File(datapath, "r")
        self.data, self.normalizer = self.refs[datapath][dataset], normalizer
        self.start, self.end, _ = slice(start, end).indices(len(self.data))

    shape = property(lambda self: (len(self), *self.data.shape[1:]))
    dtype = property(lambda self: self.data.dtype)
    ndim = property(lambda self: self.data.ndim)
    size = property(lambda self: math.prod(self.shape))

    def __len__(self) -> int:
        return max(self.end - self.start, 0)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self[:], dtype)

    def __getitem__(self, key: int | slice | Sequence[int] | np.ndarray) -> np.ndarray:
        rows = range(self.start, self.end)
        if isinstance(key, slice):
            if (key.stop or 0) > len(rows):
                raise IndexError(f"The slice ends at row {key.stop}, but there are {len(rows)}.")
            values = self.data[rows[key].start : rows[key].stop : key.step]
        elif isinstance(key, int | np.integer):
            values = self.data[rows[key]]
        else:
            # HDF5 reads each row once, in rising order.
            distinct, places = np.unique(np.array([rows[index] for index in key], int), return_inverse=True)
            values = self.data[distinct][places]
        return values if self.normalizer is None else self.normalizer(values)
