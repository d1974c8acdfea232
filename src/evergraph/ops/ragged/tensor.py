"""RaggedTensor: flat values, and the offsets that split them into rows. It is made of ordinary ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from evergraph import ops
from evergraph.graph import (
    DType,
    SparseTensor,
    Tensor,
    TensorLike,
    TensorShape,
    control_dependencies,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    name_scope,
)
from evergraph.graph.composites import RaggedLike
from evergraph.graph.specs import TypeSpec
from evergraph.ops.ragged import partitions
from evergraph.ops.ragged.partitions import as_partition
from evergraph.ops.ragged.value import RaggedTensorValue


def as_values(values: Any, dtype: DType | None = None) -> Any:
    """A ragged tensor, or else a dense one, which has `dtype` if its elements fit that."""
    if isinstance(values, RaggedTensorValue):
        return RaggedTensor(as_values(values.values), convert_to_tensor(values.row_splits))
    return values if isinstance(values, RaggedTensor) else convert_to_tensor(values, None, "values", dtype)


def _count(values: Any, dtype: DType) -> Tensor:
    return values.nrows(dtype) if isinstance(values, RaggedTensor) else ops.shape(values, out_type=dtype)[0]


def checked(tensor: Tensor, condition: Tensor, rule: str) -> Tensor:
    with control_dependencies([ops.Assert(condition, [f"Not a valid RaggedTensor: {rule}", tensor])]):
        return ops.identity(tensor)


def _is_sorted(vector: Tensor) -> Tensor:
    return ops.reduce_all(ops.pad(vector, [[1, 0]])[:-1] <= vector)


def _operator(name: str) -> Callable[..., RaggedTensor]:
    """An operator for a dense tensor, which broadcasts, or for a ragged one with the same rows."""

    def method(self: RaggedTensor, *others: Any) -> RaggedTensor:
        operands = [self._flat_operand(other) for other in others]
        return self.with_flat_values(getattr(self.flat_values, name)(*operands))

    return method


class RaggedTensor(RaggedLike):
    """Row `i` is `values[row_splits[i]:row_splits[i + 1]]`. The `from_` methods make one."""

    __array_priority__ = 100

    def __init__(self, values: Any, row_splits: Tensor) -> None:
        self.values, self.row_splits = values, row_splits

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        with name_scope(name, "RaggedFromRowSplits", [values, row_splits]):
            values, splits = as_values(values), as_partition(row_splits, "row_splits")
            values.shape.with_rank_at_least(1)
            if validate:
                spans = ops.equal(splits[0], 0) & ops.equal(splits[-1], _count(values, splits.dtype))
                rule = "row_splits must rise from 0 to the number of values, but are"
                splits = checked(splits, spans & _is_sorted(splits), rule)
            return cls(values, splits)

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        splits = partitions.splits_of_lengths(as_partition(row_lengths, "row_lengths"))
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        values, starts = as_values(values), as_partition(row_starts, "row_starts")
        splits = ops.concat([starts, [_count(values, starts.dtype)]], 0)
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        splits = ops.pad(as_partition(row_limits, "row_limits"), [[1, 0]])
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_value_rowids(
        cls,
        values: Any,
        value_rowids: TensorLike,
        nrows: TensorLike = None,
        name: str | None = None,
        validate: bool = True,
    ) -> RaggedTensor:
        ids = as_partition(value_rowids, "value_rowids")
        if validate:
            ids = checked(ids, _is_sorted(ids), "value_rowids must be sorted and not negative, but are")
        return cls.from_row_splits(values, partitions.segment_ids_to_row_splits(ids, nrows), name, validate)

    @classmethod
    def from_nested_row_splits(
        cls,
        flat_values: Any,
        nested_row_splits: Sequence[Any],
        name: str | None = None,
        validate: bool = True,
    ) -> Any:
        """From the splits of each ragged axis, outermost first."""
        for splits in reversed(nested_row_splits):
            flat_values = cls.from_row_splits(flat_values, splits, name, validate)
        return flat_values

    @classmethod
    def from_tensor(
        cls,
        tensor: TensorLike,
        lengths: TensorLike = None,
        padding: TensorLike = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> RaggedTensor:
        """Each row of a tensor, cut to its length or without the `padding` at its end."""
        if lengths is not None and padding is not None:
            raise ValueError("Specify lengths or padding, but not both")
        with name_scope(name, "RaggedFromTensor", [tensor, lengths, padding]):
            tensor = convert_to_tensor(tensor, name="tensor")
            tensor.shape.with_rank_at_least(ragged_rank + 1)
            shape = ops.shape(tensor, out_type=row_splits_dtype)
            if ragged_rank > 1:
                rows = ops.reshape(tensor, ops.concat([[shape[0] * shape[1]], shape[2:]], 0))
                inner = cls.from_tensor(rows, lengths, padding, ragged_rank - 1, None, row_splits_dtype)
                return cls(inner, ops.range(shape[0] + 1) * shape[1])
            if padding is not None:
                differs = ops.reduce_any(ops.not_equal(tensor, padding), ops.range(2, ops.rank(tensor)))
                lengths = ops.reduce_max(ops.cast(differs, shape.dtype) * (ops.range(shape[1]) + 1), 1)
            lengths = ops.fill(shape[:1], shape[1]) if lengths is None else ops.cast(lengths, shape.dtype)
            lengths = ops.minimum(ops.maximum(lengths, 0), shape[1])
            lengths.set_shape(tensor.shape[:1])
            values = ops.boolean_mask(tensor, ops.sequence_mask(lengths, shape[1]))
            return cls(values, partitions.splits_of_lengths(lengths))

    @classmethod
    def from_sparse(
        cls, st_input: SparseTensor, name: str | None = None, row_splits_dtype: Any = dtypes.int64
    ) -> RaggedTensor:
        """From a sparse matrix whose rows have no gaps."""
        if st_input.shape.ndims not in (2, None):
            raise ValueError(f"rank(st_input) must be 2, but its shape is {st_input.shape}")
        with name_scope(name, "RaggedFromSparse", [st_input]):
            rows, columns = st_input.indices[:, 0], st_input.indices[:, 1]
            splits = partitions.segment_ids_to_row_splits(rows, st_input.dense_shape[0])
            is_packed = ops.reduce_all(ops.equal(columns, ops.range(splits[-1]) - ops.gather(splits, rows)))
            splits = checked(splits, is_packed, "the SparseTensor is not right-ragged. Its rows start at")
            return cls(st_input.values, ops.cast(splits, row_splits_dtype))

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def shape(self) -> TensorShape:
        (count,) = self.row_splits.dims or (None,)
        return TensorShape([count and count - 1, None]).concatenate(self.values.shape[1:])

    @property
    def flat_values(self) -> Tensor:
        return getattr(self.values, "flat_values", self.values)

    @property
    def nested_row_splits(self) -> tuple[Tensor, ...]:
        return self.row_splits, *getattr(self.values, "nested_row_splits", ())

    @property
    def ragged_rank(self) -> int:
        return len(self.nested_row_splits)

    def nrows(self, out_type: Any = None, name: str | None = None) -> Tensor:
        return ops.size(self.row_splits, name, out_type or self.row_splits.dtype) - 1

    def value_rowids(self, name: str | None = None) -> Tensor:
        return partitions.row_splits_to_segment_ids(self.row_splits, name)

    def row_starts(self, name: str | None = None) -> Tensor:
        return ops.identity(self.row_splits[:-1], name)

    def row_limits(self, name: str | None = None) -> Tensor:
        return ops.identity(self.row_splits[1:], name)

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        """The sizes along `axis`, in the shape of the axes before it."""
        axis += len(self.shape) if axis < 0 else 0
        if axis <= 1:
            return ops.subtract(self.row_limits(), self.row_starts(), name) if axis else self.nrows(name=name)
        if isinstance(self.values, RaggedTensor):
            return self.with_values(self.values.row_lengths(axis - 1, name))
        shape = ops.shape(self.values, out_type=self.row_splits.dtype)
        return self.with_values(ops.fill(shape[: axis - 1], shape[axis - 1], name))

    def bounding_shape(self, axis: Any = None, name: str | None = None, out_type: Any = None) -> Tensor:
        """The shape of the smallest dense tensor that holds this one."""
        with name_scope(name, "RaggedBoundingBox"):
            longest = [partitions.largest(splits[1:] - splits[:-1]) for splits in self.nested_row_splits]
            inner = ops.shape(self.flat_values, out_type=self.row_splits.dtype)[1:]
            shape = ops.cast(ops.concat([[self.nrows(), *longest], inner], 0), out_type or inner.dtype)
            return shape if axis is None else ops.gather(shape, axis)

    def with_values(self, new_values: Any) -> RaggedTensor:
        new_values = as_values(new_values)
        self.values.shape[:1].assert_is_compatible_with(new_values.shape[:1])
        return RaggedTensor(new_values, self.row_splits)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        is_nested = isinstance(self.values, RaggedTensor)
        return self.with_values(self.values.with_flat_values(new_values) if is_nested else new_values)

    def to_tensor(self, default_value: TensorLike = None, name: str | None = None) -> Tensor:
        """A dense tensor, with the short rows filled up by `default_value`, or by zeros."""
        with name_scope(name, "RaggedToTensor"):
            values = self.values.to_tensor(default_value) if self.ragged_rank > 1 else self.values
            shape = ops.concat([[1], ops.shape(values)[1:]], 0)
            filler = ops.zeros(shape, self.dtype)
            if default_value is not None:
                filler = ops.broadcast_to(convert_to_tensor(default_value, self.dtype), shape)
            positions = self.row_starts()[:, None] + ops.range(partitions.largest(self.row_lengths()))
            positions = ops.where_v2(positions < self.row_limits()[:, None], positions, self.row_splits[-1])
            return ops.gather(ops.concat([values, filler], 0), positions)

    def to_sparse(self, name: str | None = None) -> SparseTensor:
        with name_scope(name, "RaggedToSparse"):
            present = self.with_flat_values(ops.ones_like(self.flat_values, dtypes.bool)).to_tensor(False)
            shape = self.bounding_shape(out_type=dtypes.int64)
            return SparseTensor(ops.where(present), ops.reshape(self.flat_values, [-1]), shape)

    def to_list(self) -> list[Any]:
        """Nested lists, under eager execution."""
        if not executing_eagerly():
            raise ValueError("RaggedTensor.to_list() is only supported in eager mode. Run it in a session.")
        return self._fetched([np.asarray(part) for part in self._components()]).to_list()

    def __getitem__(self, key: Any) -> Any:
        keys = _spelled_out(list(key) if isinstance(key, tuple | list) else [key], self.shape.ndims)
        if not keys:
            return self
        first, *rest = keys
        if first is None:
            return ops.expand_dims(self[tuple(rest)], 0)
        if not isinstance(first, slice):
            row = self.values[self.row_starts()[first] : self.row_limits()[first]]
            return row[tuple(rest)] if rest else row
        if rest and rest[0] is None:
            return ops.expand_dims(self[(first, *rest[1:])], 1)
        if rest and not isinstance(rest[0], slice):
            raise ValueError("Cannot index into an inner ragged dimension: some rows may lack that place.")
        if rest and rest[0].step not in (None, 1):
            raise NotImplementedError(f"evergraph cannot slice a ragged axis in steps, as {key!r} does.")
        rows = self
        if not all(each.start is each.stop is each.step is None for each in keys[:2]):
            starts, lengths = self.row_starts()[first], self.row_lengths()[first]
            for columns in rest[:1]:
                low, high = (
                    _bound(columns.start, lengths, 0 * lengths),
                    _bound(columns.stop, lengths, lengths),
                )
                starts, lengths = starts + low, ops.maximum(high - low, 0)
            rows = runs(self.values, starts, lengths)
        return rows.with_values(rows.values[(slice(None), *rest[1:])]) if rest[1:] else rows

    def _spread(self, dense: Tensor) -> Tensor:
        """A tensor of this one's rank, broadcast along the first two axes, with one entry for each value."""
        count, width = ops.unstack(ops.shape(dense, out_type=self.row_splits.dtype)[:2], 2)
        fits = ops.equal(count, 1) | ops.equal(count, self.nrows())
        fits &= ops.equal(width, 1) | ops.reduce_all(ops.equal(self.row_lengths(), width))
        rows, offsets = run_offsets(
            checked(self.row_splits, fits, "Unable to broadcast to rows that start at")
        )
        return ops.gather_nd(dense, ops.stack([rows % count, offsets % width], 1))

    def _flat_operand(self, other: Any) -> Any:
        if not isinstance(other, RaggedTensor):
            dense, rank = convert_to_tensor(other, preferred_dtype=self.dtype), self.shape.ndims
            if dense.rank is not None and dense.rank < (self.flat_values.rank or 1):
                return dense
            if dense.rank is not None and rank is not None and dense.rank <= rank:
                spread = self._spread(dense[(None,) * (rank - dense.rank) + (...,)])
                return self.values._flat_operand(spread) if self.ragged_rank > 1 else spread
        elif other.ragged_rank == self.ragged_rank:
            pairs = zip(self.nested_row_splits, other.nested_row_splits)
            is_same = ops.reduce_all([ops.reduce_all(ops.equal(*pair)) for pair in pairs])
            return checked(other.flat_values, is_same, "the operands' rows differ. The second holds")
        raise NotImplementedError(
            f"evergraph cannot broadcast a RaggedTensor of shape {self.shape} to that of {other!r}."
        )

    def _apply_op(self, op_type: str, inputs: Sequence[Any], name: str | None, attrs: dict[str, Any]) -> Any:
        from evergraph.ops.ragged.dispatch import apply_ragged  # it builds on this class

        return apply_ragged(op_type, inputs, name, attrs)

    @property
    def _type_spec(self) -> TypeSpec:
        from evergraph.ops.ragged.spec import RaggedTensorSpec  # it names this class

        return RaggedTensorSpec.from_value(self)

    def _components(self) -> list[Tensor]:
        return [self.flat_values, *self.nested_row_splits]

    def _from_components(self, parts: Sequence[Any]) -> Any:
        return _nested(RaggedTensor, parts)

    def _fetched(self, parts: Sequence[Any]) -> Any:
        return _nested(RaggedTensorValue, parts)

    def _to_tensor(self, dtype: Any = None, name: str | None = None, as_ref: bool = False) -> NoReturn:
        raise TypeError(
            "A RaggedTensor is not a dense tensor. Use its to_tensor(), or tf.ragged.map_flat_values."
        )

    def __bool__(self) -> NoReturn:
        raise TypeError("RaggedTensor may not be used as a boolean.")

    def __iter__(self) -> Any:
        if not executing_eagerly():
            raise TypeError("A RaggedTensor can be iterated over only under eager execution.")
        return (self[index] for index in range(np.asarray(self.nrows()).item()))

    def __repr__(self) -> str:
        if executing_eagerly():
            return f"<tf.RaggedTensor {self.to_list()}>"
        return f"tf.RaggedTensor(values={self.values}, row_splits={self.row_splits})"


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"):
    setattr(RaggedTensor, f"__r{_name}__", _operator(f"__r{_name}__"))
    setattr(RaggedTensor, f"__{_name}__", _operator(f"__{_name}__"))
for _name in ("lt", "le", "gt", "ge", "neg", "abs", "invert"):
    setattr(RaggedTensor, f"__{_name}__", _operator(f"__{_name}__"))


def _nested(kind: Callable[[Any, Any], Any], parts: Sequence[Any]) -> Any:
    values, *nested_splits = parts
    for splits in reversed(nested_splits):
        values = kind(values, splits)
    return values


def _spelled_out(keys: list[Any], rank: int | None) -> list[Any]:
    """`keys` with whole slices in the place of an ellipsis."""
    for position, key in enumerate(keys):
        if key is ...:
            if rank is None:
                raise ValueError("Ellipsis not supported for unknown shape RaggedTensors")
            named = sum(each is not None for each in keys) - 1
            return [*keys[:position], *[slice(None)] * (rank - named), *keys[position + 1 :]]
    return keys


def _bound(index: Any, lengths: Tensor, default: Tensor) -> Tensor:
    """One end of a slice in each row, by Python's rules."""
    if index is None:
        return default
    index = ops.cast(index, lengths.dtype)
    return ops.where_v2(index < 0, ops.maximum(lengths + index, 0), ops.minimum(lengths, index))


def run_offsets(splits: Tensor) -> tuple[Tensor, Tensor]:
    """Each value's row, and its place in that row."""
    rows = partitions.row_splits_to_segment_ids(splits)
    return rows, ops.range(splits[-1]) - ops.gather(splits, rows)


def runs(values: Any, starts: Tensor, lengths: Tensor) -> RaggedTensor:
    """A row for each run of `values`."""
    splits = partitions.splits_of_lengths(lengths)
    rows, offsets = run_offsets(splits)
    picks = ops.gather(starts, rows) + offsets
    if not isinstance(values, RaggedTensor):
        return RaggedTensor(ops.gather(values, picks), splits)
    inner = ops.gather(values.row_starts(), picks), ops.gather(values.row_lengths(), picks)
    return RaggedTensor(runs(values.values, *inner), splits)


def shaped_like(rows: RaggedTensor, source: Tensor) -> Any:
    """`rows`, which has a row for each element of `source`, under the axes of `source`."""
    if source.rank is None:
        raise ValueError("The input's rank must be known for a ragged result.")
    if source.rank == 0:
        return rows.values
    shape = ops.shape(source, out_type=rows.row_splits.dtype)
    for axis in reversed(range(1, source.rank)):
        rows = RaggedTensor(rows, ops.range(ops.reduce_prod(shape[:axis]) + 1) * shape[axis])
    return rows
