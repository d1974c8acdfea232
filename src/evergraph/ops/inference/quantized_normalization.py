"""Batch and instance normalization of eight-bit graphs."""

from __future__ import annotations

from typing import Any

import numpy as np

from evergraph.graph import Dims, Operation
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank
from evergraph.ops.inference.levels import Ranged, Scale, require_types


def _images_shape(op: Operation) -> list[Dims]:
    return [with_rank(op.inputs[0].dims, 4), (), ()]


@define_op("QuantizedInstanceNorm", shape=_images_shape, gradient=UNDEFINED, effects=PURE, exact=True)
def _instance_norm_kernel(x: np.ndarray, low: float, high: float, **attrs: Any) -> Ranged:
    require_types("QuantizedInstanceNorm", "quint8", attrs["T"])
    require(x.ndim == 4, "x must be 4-dimensional, got {}", list(x.shape))
    require(low < high, "input_min must be less than input_max : {} >= {}", low, high)
    centred = (x - x.mean((1, 2), keepdims=True)) * Scale(low, high, x.dtype).step
    variance = np.square(centred).mean((1, 2), keepdims=True)
    normal = (centred / np.sqrt(variance + attrs["variance_epsilon"])).astype(np.float32)
    if attrs["output_range_given"]:
        least, most = attrs["given_y_min"], attrs["given_y_max"]
        require(least < most, "given_y_min must be less than given_y_max : {} >= {}", least, most)
    else:
        least, most = float(normal.min()), float(normal.max())
    scale = Scale(least, max(most, least + attrs["min_separation"]), np.uint8)
    return scale.around(scale.levels_in_float32(normal))


@define_op(
    "QuantizedBatchNormWithGlobalNormalization",
    shape=_images_shape,
    gradient=UNDEFINED,
    effects=PURE,
    exact=True,
)
def _batch_norm_kernel(*ranged: np.ndarray, **attrs: Any) -> Ranged:
    require_types(
        "QuantizedBatchNormWithGlobalNormalization", "quint8 qint32", attrs["Tinput"], attrs["out_type"]
    )
    x, mean, variance, beta, gamma = (
        Scale(low.item(), high.item(), np.uint8).reals(levels)
        for levels, low, high in zip(ranged[::3], ranged[1::3], ranged[2::3])
    )
    fits = x.ndim == 4 and all(vector.shape == x.shape[3:] for vector in (mean, variance, beta, gamma))
    require(fits, "The input must be 4-dimensional, and the others vectors with one value for each channel")
    factor = 1 / np.sqrt(variance + np.float32(attrs["variance_epsilon"]))
    if attrs["scale_after_normalization"]:
        factor *= gamma
    scale = Scale(-(2.0**20), 2.0**20, np.int32)
    products = scale.levels(x) * scale.levels(factor)
    return scale.around(np.trunc(products / scale.levels(1)) + scale.levels(beta - mean * factor))
