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


def _common_divisor(a: Tensor, b: Tensor) -> Tensor:
    with name_scope("gcd"):
        if (first := _known(a)) is not None and (second := _known(b)) is not None:
            return ops.constant(math.gcd(first, second))
        return ops.while_loop(
            lambda _, rest: rest > ops.zeros_like(rest), lambda x, y: [y, x % y], [a, b], back_prop=False
        )[0]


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
        axis, rank = convert_to_tensor(axis, name="axis"), ops.rank(signal)
        position = ops.range(rank)[axis]
        before, size, after = ops.split(ops.shape(signal), [position, 1, rank - 1 - position])
        size, leading, trailing = ops.reshape(size, []), ops.size(before), ops.size(after)
        if pad_end:
            value, count = convert_to_tensor(pad_value, signal.dtype.base_dtype), -(-size // step)
            missing = ops.maximum(0, length + step * (count - 1) - size)
            unpadded = [ops.zeros([axes, 2], dtypes.int32) for axes in (leading, trailing)]
            signal = ops.pad(
                signal, ops.concat([unpadded[0], [[0, missing]], unpadded[1]], 0), constant_values=value
            )
            size = ops.shape(signal)[position]
        else:
            count = ops.maximum(0, 1 + (size - length) // step)

        def around(*sizes: Tensor) -> Tensor:
            return ops.concat([before, list(sizes), after], 0)

        # Frames are gathered in the longest pieces that all of them start and end at.
        piece = _common_divisor(length, step)
        per_frame, per_step, pieces = length // piece, step // piece, size // piece
        used, cut = around(pieces * piece), around(pieces, piece)
        signal = ops.reshape(ops.strided_slice(signal, ops.zeros_like(used), used), cut)
        starts = ops.reshape(ops.range(count) * per_step, [count, 1])
        chosen = starts + ops.reshape(ops.range(per_frame), [1, per_frame])
        frames = ops.reshape(ops.gather(signal, chosen, axis=position), around(count, length))
        if dims and (index := _known(axis)) is not None:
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
        outer = shape[:-2]
        leading, length, count = ops.size(outer), shape[-1], shape[-2]
        size = length + step * (count - 1)

        def shaped(x: Tensor, *sizes: Tensor) -> Tensor:
            return ops.reshape(x, ops.concat([outer, list(sizes)], 0))

        if dims and dims[-1] is not None and dims[-1] == _known(step):
            return shaped(frames, size)
        # Each frame is cut into pieces of one step. Row k lists the k-th piece of each frame, and then zeros.
        pieces = -(-length // step)
        padding = [[0, pieces], [0, pieces * step - length]]
        rows = shaped(
            ops.pad(frames, ops.concat([ops.zeros([leading, 2], dtypes.int32), padding], 0)),
            count + pieces,
            pieces,
            step,
        )
        rows = ops.transpose(rows, ops.concat([ops.range(leading), leading + [1, 0, 2]], 0))
        # Reading the rows as one place shorter moves row k to the right by k places.
        rows = shaped(rows, (count + pieces) * pieces, step)[..., : (count + pieces - 1) * pieces, :]
        sums = ops.reduce_sum(shaped(rows, pieces, count + pieces - 1, step), -3)
        result = shaped(sums, (count + pieces - 1) * step)[..., :size]
        # TensorFlow knows the length only if it knows the whole shape.
        if dims and None not in dims:
            parts: list[Any] = [*dims[-2:], _known(step)]
            result.set_shape([*dims[:-2], None if None in parts else (parts[0] - 1) * parts[2] + parts[1]])
        return result


def _raised_cosine(window_length: TensorLike, periodic: TensorLike, dtype: Any, mean: float) -> Tensor:
    if not dtype.is_floating:
        raise ValueError(f"dtype must be a floating point type. Found {dtype.name}")
    length = as_length(window_length, "window_length")
    if (known := _known(length)) == 1:
        return ops.ones([1], dtype)
    # TensorFlow makes only windows of even length periodic.
    period = ops.cast(length + ops.cast(periodic, dtypes.int32) * (1 - length % 2) - 1, dtype)
    angles = 2 * math.pi * ops.cast(ops.range(length), dtype) / period

    def window() -> Tensor:
        return mean - (1 - mean) * ops.cos(angles)

    return (
        window()
        if known is not None
        else ops.cond(ops.equal(length, 1), lambda: ops.ones([1], dtype), window)
    )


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
