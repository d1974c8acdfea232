"""Discrete cosine transforms, scaled as SciPy's are."""

from __future__ import annotations

import math

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope
from evergraph.ops.signal.fourier import fitted, irfft, rfft


def _check(type: int, n: int | None, axis: int, norm: str | None) -> None:
    if axis != -1:
        raise NotImplementedError(f"axis must be -1. Got: {axis}")
    if n is not None and n < 1:
        raise ValueError(f"n should be a positive integer or None, got {n}")
    if type not in (1, 2, 3):
        raise ValueError(f"Only Types I, II and III (I)DCT are supported, not {type}.")
    if norm not in (None, "ortho") or (norm and type == 1):
        raise ValueError(f"Normalization {norm!r} is not supported for type {type}.")


def dct(
    input: TensorLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The transform of type 1, 2 or 3 along the last axis, which is first cut or padded to `n`."""
    _check(type, n, axis, norm)
    with name_scope(name, "dct", [input]):
        x = convert_to_tensor(input, dtypes.float32)
        x = x if n is None else fitted(x, ops.constant([n]))
        size = (x.dims and x.dims[-1]) or ops.shape(x)[-1]
        if type == 1:
            if x.dims and x.dims[-1] == 1:
                raise ValueError("Type-I DCT requires the dimension to be greater than one.")
            return ops.real(rfft(ops.concat([x, x[..., -2:0:-1]], -1)))
        count = ops.cast(size, dtypes.float32)
        frequencies = ops.range(count)
        if type == 2:
            scale = 2.0 * ops.exp(ops.complex(0.0, -frequencies * math.pi * 0.5 / count))
            result = ops.real(rfft(x, [2 * size])[..., :size] * scale)
            return result * ops.rsqrt(count * (4 - 2 * ops.sign(frequencies))) if norm else result
        twist = ops.exp(ops.complex(0.0, frequencies * (math.pi / 2) / count))
        x = x * ops.rsqrt(count * (1 + ops.sign(frequencies))) if norm else x
        return 2 * count * irfft(ops.complex(x, 0.0) * twist, [2 * size])[..., :size]


def idct(
    input: TensorLike,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The inverse of `dct`, but for a factor of about twice the length unless `norm` is "ortho"."""
    _check(type, n, axis, norm)
    return dct(input, {1: 1, 2: 3, 3: 2}[type], n, axis, norm, name)
