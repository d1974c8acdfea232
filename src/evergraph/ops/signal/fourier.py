"""Discrete Fourier transforms over the last one, two or three axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    Ints,
    define_op,
    known_dims,
    require,
    with_rank,
    with_rank_at_least,
)


def _suffix(rank: int) -> str:
    return "" if rank == 1 else f"{rank}D"


def _named(build: Callable[..., Tensor], op_type: str, doc: str) -> Callable[..., Tensor]:
    build.__name__ = build.__qualname__ = op_type.lower()
    build.__doc__ = doc
    return build


def _count(x: Tensor, rank: int, dtype: Any) -> Tensor:
    return ops.cast(ops.reduce_prod(ops.shape(x)[-rank:]), dtype)


def fitted(x: Tensor, lengths: Tensor, rank: int = 1) -> Tensor:
    """Cut the last `rank` axes to `lengths`, or extend them with zeros."""
    wanted = with_rank(known_dims(lengths), rank)
    if x.dims and None not in wanted and x.dims[-rank:] == wanted:
        return x
    shape = ops.shape(x)
    target = ops.concat([shape[:-rank], lengths], 0)
    start = ops.zeros_like(shape)
    result = ops.pad(x, ops.stack([start, ops.maximum(target - shape, 0)], 1))
    result = ops.slice(result, start, target)
    result.set_shape(x.dims and x.dims[:-rank] + wanted)
    return result


def _complex_transform(rank: int, inverse: bool) -> Callable[..., Tensor]:
    op_type, opposite = (prefix + "FFT" + _suffix(rank) for prefix in (("I", "") if inverse else ("", "I")))
    transform, axes = torch.fft.ifftn if inverse else torch.fft.fftn, list(range(-rank, 0))

    def gradient(op: Operation, grad: Tensor) -> list[Tensor]:
        if inverse:
            factor = ops.cast(1 / _count(grad, rank, grad.dtype.real_dtype), grad.dtype)
        else:
            factor = _count(grad, rank, grad.dtype)
        return [apply_op(opposite, [grad]) * factor]

    @define_op(
        op_type, shape=lambda op: with_rank_at_least(op.inputs[0].dims, rank), gradient=gradient, effects=PURE
    )
    def kernel(x: torch.Tensor) -> torch.Tensor:
        require(x.ndim >= rank, "Input must have rank of at least {} but got: {}", rank, list(x.shape))
        return transform(x, dim=axes) if x.numel() else x

    def build(input: TensorLike, name: str | None = None) -> Tensor:
        return apply_op(op_type, [input], name)

    return _named(build, op_type, f"The {'inverse ' * inverse}transform of complex values in {rank}-D.")


def _halved(lengths: Sequence[Any]) -> list[Any]:
    """The sizes of a real signal's spectrum, which leaves out the negative frequencies of the last axis."""
    return [*lengths[:-1], lengths[-1] and lengths[-1] // 2 + 1]


def _rank(op: Operation) -> int:
    return int(op.type[-2]) if op.type.endswith("D") else 1


def _real_shape(op: Operation) -> Dims:
    rank = _rank(op)
    dims, lengths = with_rank_at_least(op.inputs[0].dims, rank), with_rank(known_dims(op.inputs[1]), rank)
    return dims and (*dims[:-rank], *(lengths if op.type.startswith("I") else _halved(lengths)))


def _forward_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    (x, lengths), rank = op.inputs, _rank(op)
    if rank == 1 and x.dims and x.dims[-1] and known_dims(lengths) == x.dims[-1:]:
        # The inverse counts each frequency twice, but for the first, and the last of an even length.
        shape, is_even = ops.shape(x), ops.cast(1 - lengths[-1] % 2, grad.dtype)
        first, last = grad[..., 0:1], is_even * grad[..., -1:]
        single = first + last * ops.cast(1 - 2 * (ops.range(shape[-1]) % 2), grad.dtype)
        count, back = _count(x, rank, dtypes.float32), apply_op("IRFFT", [grad, lengths], name="irfft")
        return [0.5 * (back * count + ops.real(single)), None]
    back = ops.real(apply_op("IFFT" + _suffix(rank), [fitted(grad, lengths, rank)]))
    result = fitted(back * _count(back, rank, back.dtype), ops.shape(x)[-rank:], rank)
    result.set_shape(x.dims)
    return [result, None]


def _inverse_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    (x, lengths), rank = op.inputs, _rank(op)
    wanted = with_rank(known_dims(lengths), rank)
    # A frequency counts twice, unless it is its own mirror image: the first, and the last of an even length.
    if x.dims and None not in wanted and [*x.dims[-rank:]] == _halved(wanted) and (wanted[-1] or 0) > 1:
        is_odd = ops.floormod(lengths[-1], 2)
        uses = ops.concat([[1.0], 2.0 * ops.ones([ops.shape(x)[-1] - 2 + is_odd]), ops.ones([1 - is_odd])], 0)
        share = ops.reciprocal(_count(grad, rank, dtypes.float32))
        back = apply_op("RFFT" + _suffix(rank), [grad, lengths], name="rfft" + _suffix(rank).lower())
        return [back * ops.cast(share * uses, x.dtype), None]
    # The input was cut or extended, or may be.
    back = apply_op("RFFT" + _suffix(rank), [grad, lengths])
    uses = 1 + ops.sign(2 * ops.range(ops.shape(back)[-1]) % lengths[-1])
    weights = ops.cast(uses, dtypes.float32) / _count(grad, rank, grad.dtype)
    result = fitted(back * ops.cast(weights, back.dtype), ops.shape(x)[-rank:], rank)
    result.set_shape(x.dims)
    return [result, None]


def _default_lengths(x: Tensor, rank: int, inverse: bool) -> Any:
    is_known = x.dims is not None and None not in x.dims[-rank:]
    sizes: Any = list((x.dims or ())[-rank:]) if is_known else ops.unstack(ops.shape(x)[-rank:], rank)
    if inverse:
        sizes[-1] = (max if is_known else ops.maximum)(2 * (sizes[-1] - 1), 0)
    return sizes


def _padded(x: Tensor, lengths: Tensor, rank: int, inverse: bool) -> Tensor:
    """`x`, with zeros to make its last axes long enough for a transform of those lengths."""
    wanted = with_rank(known_dims(lengths), rank)
    if x.dims is not None and None not in (*wanted, *x.dims[-rank:]):
        sizes: Any = zip(_halved(wanted) if inverse else wanted, x.dims[-rank:])
        missing = [[0, max(needed - size, 0)] for needed, size in sizes]
        return ops.pad(x, [[0, 0]] * (len(x.dims) - rank) + missing) if np.any(missing) else x
    axes, present = ops.rank(x), ops.shape(x)[-rank:]
    unpadded = ops.zeros([ops.maximum(0, axes - rank)], dtypes.int32)
    if inverse:
        lengths = ops.concat([lengths[:-1], lengths[-1:] // 2 + 1], 0)
    after = ops.concat([unpadded, ops.maximum(0, lengths - present)], 0)
    return ops.pad(x, ops.stack([ops.zeros_like(after), after], 1))


def _real_transform(rank: int, inverse: bool) -> Callable[..., Tensor]:
    op_type = "I" * inverse + "RFFT" + _suffix(rank)
    source, target = (dtypes.complex64, torch.float32) if inverse else (dtypes.float32, torch.complex64)

    @define_op(
        op_type, shape=_real_shape, gradient=_inverse_gradient if inverse else _forward_gradient, effects=PURE
    )
    def kernel(x: torch.Tensor, lengths: Ints) -> torch.Tensor:
        require(
            len(lengths) == rank <= x.ndim, "fft_length must have shape [{0}], and the input rank {0}", rank
        )
        if not x.numel() or 0 in lengths:
            return x.new_zeros(*x.shape[:-rank], *(lengths if inverse else _halved(lengths)), dtype=target)
        return (torch.fft.irfftn if inverse else torch.fft.rfftn)(x, lengths)

    def build(input_tensor: TensorLike, fft_length: TensorLike = None, name: str | None = None) -> Tensor:
        with name_scope(name, op_type.lower(), [input_tensor, fft_length]) as scope:
            x = convert_to_tensor(input_tensor, source)
            with_rank_at_least(x.dims, rank)
            lengths = _default_lengths(x, rank, inverse) if fft_length is None else fft_length
            lengths = convert_to_tensor(lengths, dtypes.int32)
            # TensorFlow's kernel does not pad, and it may get to run this graph.
            if fft_length is not None:
                x = _padded(x, lengths, rank, inverse)
            return apply_op(op_type, [x, lengths], scope)

    way = (
        "Real values from the non-negative frequencies"
        if inverse
        else "The non-negative frequencies of real values"
    )
    return _named(build, op_type, f"{way}, in {rank}-D. The input is cut or padded to `fft_length`.")


fft, fft2d, fft3d = (_complex_transform(rank, inverse=False) for rank in (1, 2, 3))
ifft, ifft2d, ifft3d = (_complex_transform(rank, inverse=True) for rank in (1, 2, 3))
rfft, rfft2d, rfft3d = (_real_transform(rank, inverse=False) for rank in (1, 2, 3))
irfft, irfft2d, irfft3d = (_real_transform(rank, inverse=True) for rank in (1, 2, 3))


def _shift(x: TensorLike, axes: Any, direction: int) -> Tensor:
    x = convert_to_tensor(x)
    axes = list(range(len(x.shape))) if axes is None else np.ravel(axes).tolist()
    return ops.roll(x, ops.stack([ops.shape(x)[axis] for axis in axes]) // 2 * direction, axes)


def fftshift(x: TensorLike, axes: Any = None, name: str | None = None) -> Tensor:
    """Move the zero frequency to the middle of these axes, or of all."""
    with name_scope(name, "fftshift"):
        return _shift(x, axes, 1)


def ifftshift(x: TensorLike, axes: Any = None, name: str | None = None) -> Tensor:
    """The inverse of `fftshift`."""
    with name_scope(name, "ifftshift"):
        return _shift(x, axes, -1)
