"""Cutting signals into overlapping frames, weighting the frames, and adding them up again."""

from __future__ import annotations

import math
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, name_scope, static_value
from evergraph.ops.core import with_rank, with_rank_at_least


def as_length(value: TensorLike, name: str) -> Tensor:
    """A scalar number of samples, as int32."""
    length = convert_to_tensor(value, name=name)
    with_rank(length.dims, 0)
    if not length.dtype.is_integer:
        raise ValueError(f"{name} must be an integer. Got {length.dtype.name}")
    return ops.cast(length, dtypes.int32)


def _known(length: Tensor) -> int | None:
    value = static_value(length)
    return None if value is None else int(value)


def _positions(count: Tensor, length: Tensor, step: Tensor) -> Tensor:
    """Where each sample of each frame lies in the signal."""
    return ops.range(count)[:, None] * step + ops.range(length)


def frame(
    signal: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    pad_end: bool = False,
    pad_value: TensorLike = 0,
    axis: TensorLike = -1,
    name: str | None = None,
) -> Tensor:
    """Replace `axis` with [frames, frame_length]. Frames that run past the end are dropped, or padded."""
    with name_scope(name, "frame", [signal, frame_length, frame_step, pad_value]):
        signal = convert_to_tensor(signal, name="signal")
        dims = with_rank_at_least(signal.dims, 1)
        length, step = as_length(frame_length, "frame_length"), as_length(frame_step, "frame_step")
        rank = ops.rank(signal)
        position = ops.range(rank)[axis]
        size = ops.gather(ops.shape(signal), position)
        count = -(-size // step) if pad_end else ops.maximum((size - length) // step + 1, 0)
        if pad_end:
            extra = ops.one_hot(position, rank, dtype=dtypes.int32) * ops.maximum(
                (count - 1) * step + length - size, 0
            )
            signal = ops.pad(signal, ops.stack([ops.zeros_like(extra), extra], 1), constant_values=pad_value)
        # Reshaping keeps the gradient of a plain vector dense.
        frames = ops.gather(
            ops.reshape(signal, ops.shape(signal)), _positions(count, length, step), axis=position
        )
        if dims and (index := _known(convert_to_tensor(axis))) is not None:
            known_count = _frame_count(dims[index], _known(length), _known(step), pad_end)
            frames.set_shape([*dims[:index], known_count, _known(length), *dims[index:][1:]])
        return frames


def _frame_count(size: int | None, length: int | None, step: int | None, pad_end: bool) -> int | None:
    if size is None or length is None or step is None:
        return None
    return -(-size // step) if pad_end else max((size - length) // step + 1, 0)


def overlap_and_add(signal: TensorLike, frame_step: TensorLike, name: str | None = None) -> Tensor:
    """Add up [..., frames, frame_length], each frame `frame_step` later than the one before."""
    with name_scope(name, "overlap_and_add", [signal, frame_step]):
        frames, step = convert_to_tensor(signal, name="signal"), as_length(frame_step, "frame_step")
        dims, shape = with_rank_at_least(frames.dims, 2), ops.shape(frames)
        count, length = shape[-2], shape[-1]
        size = (count - 1) * step + length
        samples = ops.transpose(ops.reshape(frames, [ops.reduce_prod(shape[:-2]), count, length]), [1, 2, 0])
        sums = ops.unsorted_segment_sum(samples, _positions(count, length, step), size)
        result = ops.reshape(ops.transpose(sums), ops.concat([shape[:-2], [size]], 0))
        # TensorFlow knows the length only if it knows the whole shape.
        if dims and None not in dims:
            parts: list[Any] = [*dims[-2:], _known(step)]
            result.set_shape([*dims[:-2], None if None in parts else (parts[0] - 1) * parts[2] + parts[1]])
        return result


def _raised_cosine(window_length: TensorLike, periodic: TensorLike, dtype: Any, mean: float) -> Tensor:
    if not dtype.is_floating:
        raise ValueError(f"dtype must be a floating point type. Found {dtype.name}")
    length = as_length(window_length, "window_length")
    # TensorFlow makes only windows of even length periodic.
    period = length - 1 + ops.cast(periodic, dtypes.int32) * (1 - length % 2)
    angles = 2 * math.pi * ops.cast(ops.range(length), dtype) / ops.cast(ops.maximum(period, 1), dtype)
    return ops.where_v2(ops.equal(length, 1), ops.ones_like(angles), mean - (1 - mean) * ops.cos(angles))


def hann_window(
    window_length: TensorLike,
    periodic: TensorLike = True,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """A raised cosine that starts at 0."""
    with name_scope(name, "hann_window", [window_length, periodic]):
        return _raised_cosine(window_length, periodic, dtype, 0.5)


def hamming_window(
    window_length: TensorLike,
    periodic: TensorLike = True,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """A raised cosine that starts at 0.08."""
    with name_scope(name, "hamming_window", [window_length, periodic]):
        return _raised_cosine(window_length, periodic, dtype, 0.54)
