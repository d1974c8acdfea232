"""The ops that reduce along axes: sums, means, products, extremes and truth."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import torch

from evergraph import ops
from evergraph.graph import (
    Dims,
    Operation,
    Tensor,
    TensorLike,
    apply_op,
    get_default_graph,
    renamed,
    static_value,
)
from evergraph.ops.core import PURE, UNDEFINED, Ints, define_op, element_count, known_value, require
from evergraph.ops.math.elementwise import describe
from evergraph.ops.math.nonfinite import without_nan

Axes = tuple[int, ...]
Reduce = Callable[[torch.Tensor, Axes, bool], torch.Tensor]


def _static_axes(op: Operation) -> list[int] | None:
    """The distinct axes that `op` reduces, counted from the front, if they are known."""
    rank, axes = op.inputs[0].rank, known_value(op.inputs[1])
    if rank is None or axes is None:
        return None
    listed = np.ravel(axes).tolist()
    for axis in listed:
        if not -rank <= axis < rank:
            raise ValueError(f"Invalid reduction dimension {axis} for input with {rank} dimensions.")
    return sorted({axis % rank for axis in listed})


def _reduction_shape(op: Operation) -> Dims:
    dims, keep_dims = op.inputs[0].dims, op.attrs["keep_dims"]
    if (op.inputs[1].rank or 0) > 1:
        raise ValueError(f"Shape must be at most rank 1 but is rank {op.inputs[1].rank}")
    axes = _static_axes(op)
    if dims is None or axes is None:
        return (None,) * len(dims) if keep_dims and dims is not None else None
    return tuple(
        1 if axis in axes else size for axis, size in enumerate(dims) if keep_dims or axis not in axes
    )


def reduced_shape(input_shape: TensorLike, axes: TensorLike) -> Tensor:
    """The shape that a reduction with `keepdims` would have."""
    shape, axes = ops.cast(input_shape, "int32"), ops.cast(axes, "int32")
    rank = ops.size(shape)
    axes = (axes + rank) % rank
    count = ops.shape(axes)
    return ops.dynamic_stitch([ops.range(rank), axes], [shape, ops.fill(count, 1)])


def _quotient(whole: TensorLike, part: TensorLike) -> Tensor:
    """Of two sizes, or shapes, which may be zero."""
    return whole // ops.maximum(part, 1)


class _SettledTilings(dict[tuple[Dims, Axes], tuple[Axes, Axes]]):
    """For each static shape and axes that a graph has met, the result's kept shape and its multiples."""


def _settled_tiling(dims: Dims, axes: Axes) -> tuple[Axes, Axes]:
    def settled(vector: Tensor) -> Axes:
        return tuple(np.asarray(known_value(vector)).tolist())

    tilings = get_default_graph().extension(_SettledTilings)
    if (dims, axes) not in tilings:
        kept = settled(reduced_shape(dims, axes))
        tilings[dims, axes] = kept, settled(_quotient(dims, kept))
    return tilings[dims, axes]


def _tiled(grad: Tensor, shape: Tensor, axes: Tensor) -> Tensor:
    kept = reduced_shape(shape, axes)
    multiples = _quotient(shape, kept)
    return ops.tile(ops.reshape(grad, kept), multiples)


def _kept_dims(op: Operation) -> list[int]:
    """For an op that ran eagerly, the shape that its result would have with `keepdims`."""
    axes = _static_axes(op) or ()
    return [1 if axis in axes else size or 0 for axis, size in enumerate(op.inputs[0].dims or ())]


def _spread(op: Operation, grad: Tensor) -> Tensor:
    """Give each element of the input the gradient of the result that it went into."""
    x, axes = op.inputs
    if get_default_graph().executes_eagerly:
        is_aligned = op.attrs["keep_dims"] or op.outputs[0].dims == ()
        return ops.broadcast_to(grad if is_aligned else ops.reshape(grad, _kept_dims(op)), x.dims)
    if x.dims is not None and (listed := static_value(axes)) is not None:
        is_static = None not in x.dims
        if np.array_equal(listed, range(len(x.dims))):
            single = ops.reshape(grad, [1] * len(x.dims))
            return ops.tile(single, ops.constant(x.dims, "int32") if is_static else ops.shape(x))
        if is_static:
            kept, multiples = _settled_tiling(x.dims, tuple(listed.ravel().tolist()))
            return ops.tile(ops.reshape(grad, kept), multiples)
    return _tiled(grad, ops.shape(x), axes)


def _sum_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    return [_spread(op, grad), None]


def _mean_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    x, result = op.inputs[0], op.outputs[0]
    whole, part = element_count(x.dims), element_count(result.dims)
    if whole is None or part is None:
        spread, shapes = _spread(op, grad), (ops.shape(x), ops.shape(result))
        return [spread / ops.cast(_quotient(*map(reduce_prod, shapes)), grad.dtype), None]
    count = whole // max(part, 1)
    if get_default_graph().executes_eagerly:
        return [_spread(op, ops.realdiv(grad, ops.constant(count, grad.dtype))), None]
    return [_spread(op, grad) / ops.constant(count, grad.dtype), None]


def _extreme_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    """Tied elements share the gradient equally."""
    x, axes = op.inputs
    kept = _kept_dims(op) if get_default_graph().executes_eagerly else reduced_shape(ops.shape(x), axes)
    best, grad = ops.reshape(op.outputs[0], kept), ops.reshape(grad, kept)
    chosen = ops.cast(ops.equal(best, x), grad.dtype)
    return [chosen / ops.reshape(reduce_sum(chosen, axes), kept) * grad, None]


def _product_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    """Each element's slope is the product of those before it and those after, so nothing is divided."""
    x, axes = op.inputs
    shape, listed = ops.shape(x), ops.reshape(axes, [-1])
    grad, rank = _tiled(grad, shape, axes), ops.rank(x)
    reduced = (ops.cast(listed, "int32") + rank) % rank
    kept = ops.setdiff1d(ops.range(0, rank), reduced)[0]
    order = ops.concat([reduced, kept], 0)
    sizes = [reduce_prod(ops.gather(shape, part)) for part in (reduced, kept)]
    moved = ops.transpose(x, order)
    moved_shape, columns = ops.shape(moved), ops.reshape(moved, sizes)
    before, after = (ops.cumprod(columns, 0, exclusive=True, reverse=back) for back in (False, True))
    others = ops.reshape(ops.conj(before) * ops.conj(after), moved_shape)
    return [ops.reshape(grad * ops.transpose(others, ops.invert_permutation(order)), shape), None]


@functools.lru_cache(maxsize=1024)
def _checked_axes(rank: int, *axes: int) -> Axes:
    for axis in axes:
        require(
            -rank <= axis < rank, "Invalid reduction dimension ({} for input with {} dimension(s)", axis, rank
        )
    return tuple(sorted({axis % rank for axis in axes}))


def _define_reduction(
    op_type: str, reduce: Reduce, gradient: Any, on_host: Callable[..., Any] | None = None
) -> None:
    def kernel(x: torch.Tensor, axes: Ints, *, keep_dims: bool) -> torch.Tensor:
        # Given no axes, torch would reduce them all.
        return reduce(x, _checked_axes(x.ndim, *axes), keep_dims) if axes else x

    def host(x: np.ndarray, axes: Ints, *, keep_dims: bool) -> np.ndarray:
        assert on_host is not None
        return on_host(x, _checked_axes(x.ndim, *axes), x.dtype, keepdims=keep_dims) if axes else x

    define_op(
        op_type, shape=_reduction_shape, gradient=gradient, effects=PURE, host=host if on_host else None
    )(kernel)


def _sum(x: torch.Tensor, axes: Axes, keep_dims: bool) -> torch.Tensor:
    return x.sum(axes, keep_dims, dtype=x.dtype)


def _mean(x: torch.Tensor, axes: Axes, keep_dims: bool) -> torch.Tensor:
    if x.is_floating_point() or x.is_complex():
        return x.mean(axes, keep_dims)
    count = max(math.prod(x.shape[axis] for axis in axes), 1)
    return _sum(x, axes, keep_dims).long().div(count, rounding_mode="trunc").to(x.dtype)


def _product(x: torch.Tensor, axes: Axes, keep_dims: bool) -> torch.Tensor:
    for axis in reversed(axes):
        x = x.prod(axis, keep_dims, dtype=x.dtype)
    return x


def _euclidean_norm(x: torch.Tensor, axes: Axes, keep_dims: bool) -> torch.Tensor:
    return _sum(x * x.conj(), axes, keep_dims).sqrt().to(x.dtype)


def _define_extreme(op_type: str, on_device: Reduce, on_host: np.ufunc, identity: float) -> None:
    limit = "min" if identity < 0 else "max"

    def reduce(x: torch.Tensor, axes: Axes, keep_dims: bool) -> torch.Tensor:
        if x.numel():
            # Looking for NaN in the result is cheaper than clearing it from `x`, but waits for a GPU.
            if x.is_cpu and not math.isnan((result := on_device(x, axes, keep_dims)).detach().sum().item()):
                return result
            return on_device(without_nan(x, identity), axes, keep_dims)
        return _sum(x, axes, keep_dims).fill_(
            identity if x.is_floating_point() else getattr(torch.iinfo(x.dtype), limit)
        )

    def host(x: np.ndarray, axes: Axes, dtype: np.dtype, keepdims: bool) -> np.ndarray:
        return on_host.reduce(
            x, axes, keepdims=keepdims, initial=None if x.size else getattr(np.iinfo(dtype), limit)
        )

    _define_reduction(op_type, reduce, _extreme_gradient, host)


_define_reduction("Sum", _sum, _sum_gradient, np.add.reduce)
_define_reduction("Mean", _mean, _mean_gradient)
_define_reduction("Prod", _product, _product_gradient, np.multiply.reduce)
_define_reduction("EuclideanNorm", _euclidean_norm, None)
_define_reduction("All", torch.all, UNDEFINED, np.logical_and.reduce)
_define_reduction("Any", torch.any, UNDEFINED, np.logical_or.reduce)
_define_extreme("Max", torch.amax, np.maximum, -math.inf)
_define_extreme("Min", torch.amin, np.minimum, math.inf)


def _all_axes(x: TensorLike) -> Tensor:
    if isinstance(x, Tensor) and x.rank is not None:
        return ops.constant(list(range(x.rank)), "int32")
    return ops.range(0, ops.rank(x))


def _reduce(op_type: str, x: TensorLike, axis: TensorLike, keepdims: bool | None, name: str | None) -> Tensor:
    result = apply_op(
        op_type, [x, _all_axes(x) if axis is None else axis], name=name, keep_dims=bool(keepdims)
    )
    if axis is None and not keepdims and result.dims is None:
        result.set_shape(())
    return result


class ReductionBuilder(Protocol):
    def __call__(
        self,
        input_tensor: TensorLike,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Tensor: ...


_ARGUMENTS = """
Args:
    input_tensor: What is reduced.
    axis, reduction_indices: An axis or a list of them, in the present and the older spelling.
    keepdims, keep_dims: Keep those axes with size 1, in either spelling.
"""


def reduction_builder(
    public_name: str, reduce: Callable[[TensorLike, TensorLike, bool, str | None], Tensor], doc: str
) -> ReductionBuilder:
    """Wrap `reduce(x, axis, keepdims, name)` in the signature that takes the old spellings too."""

    def build(
        input_tensor: TensorLike,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        axis = renamed("axis", axis, "reduction_indices", reduction_indices)
        return reduce(input_tensor, axis, bool(renamed("keepdims", keepdims, "keep_dims", keep_dims)), name)

    describe(build, public_name, f"{doc} along `axis`, or along all axes if it is None.\n{_ARGUMENTS}")
    return build


reduce_sum: ReductionBuilder = reduction_builder("reduce_sum", functools.partial(_reduce, "Sum"), "The sum")
reduce_mean: ReductionBuilder = reduction_builder(
    "reduce_mean", functools.partial(_reduce, "Mean"), "The mean, in the same dtype,"
)
reduce_prod: ReductionBuilder = reduction_builder(
    "reduce_prod", functools.partial(_reduce, "Prod"), "The product"
)
reduce_max: ReductionBuilder = reduction_builder(
    "reduce_max", functools.partial(_reduce, "Max"), "The largest element"
)
reduce_min: ReductionBuilder = reduction_builder(
    "reduce_min", functools.partial(_reduce, "Min"), "The smallest element"
)
reduce_all: ReductionBuilder = reduction_builder(
    "reduce_all", functools.partial(_reduce, "All"), "Whether all are true"
)
reduce_any: ReductionBuilder = reduction_builder(
    "reduce_any", functools.partial(_reduce, "Any"), "Whether any is true"
)


def reduce_euclidean_norm(
    input_tensor: TensorLike, axis: TensorLike = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    """The root of the sum of squares. Unlike `norm`, it passes no gradient."""
    return _reduce("EuclideanNorm", input_tensor, axis, keepdims, name)
