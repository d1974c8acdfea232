"""Uniform, normal and truncated normal tensors, stateful and stateless."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    DType,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    convert_to_tensor,
    dtypes,
    merge_dims,
    name_scope,
)
from evergraph.ops.core import (
    PURE,
    Effect,
    Ints,
    KernelContext,
    Memory,
    define_op,
    known_dims,
    require,
    to_torch,
    torch_dtype,
    with_rank,
)
from evergraph.ops.core.buffers import new_buffer
from evergraph.ops.random import on_device, unseeded, variates
from evergraph.ops.random.philox import Philox
from evergraph.ops.random.seeds import op_stream, seed_attrs

_Sampler: TypeAlias = Callable[[Philox, int, DType], np.ndarray]
_Filler: TypeAlias = Callable[[torch.Tensor], torch.Tensor]

_SEED_SCRAMBLING_KEY = 0x02461E29_3EC8F720


def shape_tensor(shape: TensorLike) -> Tensor:
    """A shape argument as a tensor; an empty list is a scalar's shape, not a float vector."""
    is_empty = isinstance(shape, list | tuple) and not shape
    return convert_to_tensor(shape, dtypes.int32 if is_empty else None, name="shape")


def requested_shape(op: Operation) -> Dims:
    """The shape that an op's first input asks for."""
    with_rank(op.inputs[0].dims, 1)
    return known_dims(op.inputs[0])


def sample_count(shape: list[int]) -> int:
    """The number of elements in a requested shape, which is checked."""
    require(min(shape, default=0) >= 0, "Dimension must be >= 0, but the shape is {}", shape)
    return math.prod(shape)


def stateless_start(seed: list[int]) -> Philox:
    """The stream for a stateless op's pair of seeds, scrambled so that near seeds are unrelated."""
    require(len(seed) == 2, "seed must have shape [2], not [{}]", len(seed))
    counter = seed[0] % 2**64 | seed[1] % 2**64 << 64
    key, upper_counter = Philox(_SEED_SCRAMBLING_KEY, counter).words(4).view(np.uint64).tolist()
    return Philox.from_seeds(key, upper_counter)


def _stateless_shape(op: Operation) -> Dims:
    merge_dims(op.inputs[1].dims, (2,))
    return requested_shape(op)


def _with_scalar_bounds(rule: Callable[[Operation], Dims], op: Operation) -> Dims:
    for bound in op.inputs[-2:]:
        with_rank(bound.dims, 0)
    return rule(op)


_ON_DEVICE: dict[_Sampler, on_device.Part] = {
    variates.uniform: on_device.uniform,
    variates.normal: on_device.normal,
    variates.truncated_normal: on_device.truncated_normal,
}


def _seeded(
    sample: _Sampler, start: Philox, shape: list[int], dtype: DType, device: torch.device
) -> torch.Tensor:
    count = sample_count(shape)
    if count >= on_device.FEWEST_VALUES and device.type != "cpu":
        return on_device.draw(_ON_DEVICE[sample], start, count, dtype, device).view(shape)
    tensor = to_torch(sample(start, count, dtype).reshape(shape), device)
    return tensor if dtype.size >= 4 else tensor.to(torch_dtype(dtype))


def _define_floats(op_type: str, stateless_type: str, sample: _Sampler, fill: _Filler) -> None:
    @define_op(
        op_type, shape=requested_shape, gradient=None, effects=Effect.DRAWS, memory=Memory.NEW, exact=True
    )
    def _kernel(shape: Ints, *, dtype: DType, device: torch.device, context: KernelContext) -> torch.Tensor:
        count, stream = sample_count(shape), op_stream(context)
        if stream.seeded:
            start = stream.reserve(count * variates.RESERVED_PER_OUTPUT)
            return _seeded(sample, start, shape, dtype, device)
        return fill(new_buffer(shape, torch_dtype(dtype), device))

    @define_op(stateless_type, shape=_stateless_shape, gradient=None, effects=PURE, exact=True)
    def _stateless_kernel(shape: Ints, seed: Ints, *, dtype: DType, device: torch.device) -> torch.Tensor:
        return _seeded(sample, stateless_start(seed), shape, dtype, device)


_define_floats("RandomUniform", "StatelessRandomUniform", variates.uniform, unseeded.uniform)
_define_floats("RandomStandardNormal", "StatelessRandomNormal", variates.normal, unseeded.normal)
_define_floats(
    "TruncatedNormal", "StatelessTruncatedNormal", variates.truncated_normal, unseeded.truncated_normal
)


def _integers(start: Philox, shape: list[int], dtype: DType, low: int, high: int) -> np.ndarray:
    count = sample_count(shape)
    if not count:
        return np.empty(shape, dtype.numpy)
    require(low < high, "Need minval < maxval, got {} >= {}", low, high)
    return variates.integers(start, count, dtype, low, high).reshape(shape)


@define_op(
    "RandomUniformInt",
    shape=partial(_with_scalar_bounds, requested_shape),
    gradient=None,
    effects=Effect.DRAWS,
)
def _uniform_int_kernel(shape: Ints, minval: int, maxval: int, *, context: KernelContext) -> np.ndarray:
    start = op_stream(context).reserve(sample_count(shape) * variates.RESERVED_PER_OUTPUT)
    return _integers(start, shape, context.op.outputs[0].dtype, minval, maxval)


@define_op(
    "StatelessRandomUniformInt",
    shape=partial(_with_scalar_bounds, _stateless_shape),
    gradient=None,
    effects=PURE,
)
def _stateless_uniform_int_kernel(
    shape: Ints, seed: Ints, minval: int, maxval: int, *, dtype: DType
) -> np.ndarray:
    return _integers(stateless_start(seed), shape, dtype, minval, maxval)


def _draw(op_type: str, shape: Tensor, seed: Any, *bounds: Tensor, **options: Any) -> Tensor:
    """Add a sampling op; its seed is an input if it is stateless, and attributes otherwise."""
    if op_type.startswith("Stateless"):
        return apply_op(op_type, [shape, seed, *bounds], **options)
    return apply_op(op_type, [shape, *bounds], **options, **seed_attrs(seed))


def _uniform(op_type: str, shape: Any, minval: Any, maxval: Any, dtype: Any, seed: Any, scope: str) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    if not (dtype.is_floating or dtype in (dtypes.int32, dtypes.int64)):
        raise ValueError(f"Invalid dtype {dtype!r}: expected a float type, int32 or int64")
    if maxval is None and dtype.is_integer:
        raise ValueError(f"Must specify maxval for integer dtype {dtype!r}")
    shape = shape_tensor(shape)
    low = convert_to_tensor(minval, dtype, name="min")
    high = convert_to_tensor(1 if maxval is None else maxval, dtype, name="max")
    if dtype.is_integer:
        return _draw(op_type + "Int", shape, seed, low, high, name=scope)
    return ops.add(_draw(op_type, shape, seed, dtype=dtype) * (high - low), low, name=scope)


def _normal(op_type: str, shape: Any, mean: Any, stddev: Any, dtype: Any, seed: Any, scope: str) -> Tensor:
    dtype = dtypes.as_dtype(dtype)
    shape = shape_tensor(shape)
    mean = convert_to_tensor(mean, dtype, name="mean")
    stddev = convert_to_tensor(stddev, dtype, name="stddev")
    return ops.add(_draw(op_type, shape, seed, dtype=dtype) * stddev, mean, name=scope)


def random_uniform(
    shape: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Values in [minval, maxval). For floats `maxval` defaults to 1; integers need one.

    Args:
        shape: A list or vector of sizes.
        minval, maxval: Scalars.
        dtype: A floating-point dtype, int32 or int64.
        seed: The op's seed; see `set_random_seed`.
    """
    with name_scope(name, "random_uniform", [shape, minval, maxval]) as scope:
        return _uniform("RandomUniform", shape, minval, maxval, dtype, seed, scope)


def random_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normally distributed values.

    Args:
        shape: A list or vector of sizes.
        mean, stddev: They broadcast against the result.
        dtype: A floating-point dtype.
        seed: The op's seed; see `set_random_seed`.
    """
    with name_scope(name, "random_normal", [shape, mean, stddev]) as scope:
        return _normal("RandomStandardNormal", shape, mean, stddev, dtype, seed, scope)


def truncated_normal(
    shape: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    seed: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Normal values within two `stddev` of the mean, so their own deviation is a little less.

    Args:
        shape: A list or vector of sizes.
        mean, stddev: Those of the normal distribution before it is cut.
        dtype: A floating-point dtype.
        seed: The op's seed; see `set_random_seed`.
    """
    with name_scope(name, "truncated_normal", [shape, mean, stddev]) as scope:
        return _normal("TruncatedNormal", shape, mean, stddev, dtype, seed, scope)


def stateless_random_uniform(
    shape: TensorLike,
    seed: TensorLike,
    minval: TensorLike = 0,
    maxval: TensorLike = None,
    dtype: DType = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Like `random_uniform`, but the same on every run for the same two-element `seed`."""
    with name_scope(name, "stateless_random_uniform", [shape, seed, minval, maxval]) as scope:
        return _uniform("StatelessRandomUniform", shape, minval, maxval, dtype, seed, scope)


def stateless_random_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Like `random_normal`, but the same on every run for the same two-element `seed`."""
    with name_scope(name, "stateless_random_normal", [shape, seed, mean, stddev]) as scope:
        return _normal("StatelessRandomNormal", shape, mean, stddev, dtype, seed, scope)


def stateless_truncated_normal(
    shape: TensorLike,
    seed: TensorLike,
    mean: TensorLike = 0.0,
    stddev: TensorLike = 1.0,
    dtype: DType = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Like `truncated_normal`, but the same on every run for the same two-element `seed`."""
    with name_scope(name, "stateless_truncated_normal", [shape, seed, mean, stddev]) as scope:
        return _normal("StatelessTruncatedNormal", shape, mean, stddev, dtype, seed, scope)
