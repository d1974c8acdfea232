"""The ops that a layout optimizer leaves where it has turned NHWC into NCHW, or back."""

from __future__ import annotations

import numpy as np

from evergraph.ops.core import PURE, UNDEFINED, define_op, require, same_shape


def _positions(letters: str, among: str) -> np.ndarray:
    message = "The formats {} and {} must be orders of the same four letters"
    require(len(set(letters)) == 4 and sorted(letters) == sorted(among), message, letters, among)
    return np.array([among.index(letter) for letter in letters])


@define_op("DataFormatDimMap", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _axis_kernel(axes: np.ndarray, *, src_format: str, dst_format: str) -> np.ndarray:
    return np.asarray(_positions(src_format, dst_format)[axes % 4], axes.dtype)


@define_op("DataFormatVecPermute", shape=same_shape, gradient=UNDEFINED, effects=PURE)
def _permute_kernel(x: np.ndarray, *, src_format: str, dst_format: str) -> np.ndarray:
    require(x.shape in ((4,), (4, 2)), "input must have the shape [4] or [4, 2], but got {}", list(x.shape))
    return x[_positions(dst_format, src_format)]
