"""Shapes and zeros for a cell's `state_size` and `output_size`, whose leaves are ints, shapes or tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape, constant, dtypes, nest, static_value


def _as_vector(size: Any) -> Tensor:
    if not isinstance(size, Tensor):
        sizes = TensorShape(size).as_list()
        if None in sizes:
            raise ValueError(f"Provided a prefix or suffix of None: the size {sizes} must be fully known.")
        return constant(sizes, dtypes.int32)
    if size.rank not in (0, 1):
        raise ValueError(f"A size tensor must be either a scalar or vector, but saw tensor: {size}")
    return ops.expand_dims(size, 0) if size.rank == 0 else size


def _known_sizes(size: Any) -> TensorShape:
    if not isinstance(size, Tensor):
        return TensorShape(size)
    value = static_value(size)
    if value is not None:
        return TensorShape(value.reshape(-1).tolist())
    return TensorShape([None] if size.rank == 0 else None)


def joined_shape(prefix: Any, suffix: Any) -> Tensor:
    """The shape vector of `prefix`'s sizes followed by `suffix`'s."""
    return ops.concat([_as_vector(prefix), _as_vector(suffix)], 0)


def pin_shape(tensor: Tensor, prefix: Any, suffix: Any) -> Tensor:
    """Give `tensor` the static shape of `prefix` followed by `suffix`."""
    for size in (prefix, suffix):
        # Nothing reads these ops, but 1.15 adds them, and graph-level seeds count them.
        if isinstance(size, Tensor) or TensorShape(size).is_fully_defined():
            _as_vector(size)
    tensor.set_shape(_known_sizes(prefix).concatenate(_known_sizes(suffix)))
    return tensor


def zero_state_tensors(state_size: Any, batch_size: Any, dtype: Any) -> Any:
    """A batch of zeros for each size in the nest `state_size`."""
    return nest.map_structure(
        lambda size: pin_shape(ops.zeros(joined_shape(batch_size, size), dtype), batch_size, size), state_size
    )


def element_shape(batch_size: int | None, size: Any) -> TensorShape:
    """The static shape of one step's batch of `size`."""
    return TensorShape([batch_size]).concatenate(_known_sizes(size))


def transpose_batch_time(x: Tensor) -> Tensor:
    """Swap the first two axes. A tensor that has fewer is returned as it is."""
    if x.rank is not None and x.rank < 2:
        return x
    swapped = ops.transpose(x, ops.concat(([1, 0], ops.range(2, ops.rank(x))), 0))
    if x.dims is not None:
        swapped.set_shape([x.dims[1], x.dims[0], *x.dims[2:]])
    return swapped


def best_effort_input_batch_size(flat_input: Sequence[Tensor]) -> TensorLike:
    """The batch size of time-major inputs: an int if any of them shows it, otherwise a tensor."""
    for tensor in flat_input:
        if tensor.dims is None:
            continue
        if len(tensor.dims) < 2:
            raise ValueError(f"Expected input tensor {tensor} to have rank at least 2: time and batch.")
        if tensor.dims[1] is not None:
            return tensor.dims[1]
    return ops.shape(flat_input[0])[1]


def concat_sizes(prefix: Any, suffix: Any, static: bool = False) -> Any:
    """The shape of a batch of states: a tensor, or as much of it as is known."""
    if not static:
        return joined_shape(prefix, suffix)
    first, second = (static_value(size) if isinstance(size, Tensor) else size for size in (prefix, suffix))
    known = TensorShape(first).concatenate(second)
    return None if known.ndims is None else known.as_list()
