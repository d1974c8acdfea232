"""Which sizes are equal, although they are not known until the run."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Hashable, Mapping

from evergraph.graph import dtypes
from evergraph.graph.graph import SHAPE_RULES
from evergraph.ops.array.slice_keys import MASKS, slice_key
from evergraph.ops.core import broadcast_shape, merged_shape, same_shape
from evergraph.runtime.program import FENCE, Node, Slot
from evergraph.runtime.rewrites.editing import number

# For each axis a number, or a name that stands for one size. In a rule's result, None means a new name.
Sizes = tuple[Hashable, ...]

_MOST_AXES = 16
_TAKES_SHAPE = {
    **dict.fromkeys(("_SumTo", "Reshape", "BroadcastTo"), 1),
    **dict.fromkeys(("Fill", "StridedSliceGrad", "Conv2DBackpropInput", "AvgPoolGrad"), 0),
}
_LIKE_FIRST = {
    FENCE,
    "AddN",
    "BiasAdd",
    "Cast",
    "Softmax",
    "LogSoftmax",
    "MaxPoolGrad",
    "FusedBatchNormGradV3",
}
_KEEPS_BATCH = {"Conv2D", "DepthwiseConv2dNative", "MaxPool", "AvgPool", "FusedBatchNormV3"}
_REDUCTIONS = {"Sum", "Mean", "Max", "Min"}


def fixed(sizes: Sizes | None) -> list[int] | None:
    """The sizes, if all are numbers."""
    numbers = [size for size in sizes or () if type(size) is int]
    return numbers if sizes is not None and len(numbers) == len(sizes) else None


def _broadcast(first: Sizes, second: Sizes) -> Sizes:
    rank = max(len(first), len(second))
    padded = [(1,) * (rank - len(sizes)) + sizes for sizes in (first, second)]
    return tuple(a if b in (1, a) else b if a == 1 else None for a, b in zip(*padded))


def _but(sizes: Sizes, axis: Slot) -> Sizes | None:
    if (index := number(axis)) is None or not sizes:
        return None
    return tuple(None if position == index % len(sizes) else size for position, size in enumerate(sizes))


def _difference(first: Hashable, second: Hashable) -> Hashable:
    if type(first) is int and type(second) is int and 0 <= second <= first:
        return first - second
    return 0 if first == second else first if second == 0 else None


def _sliced(node: Node, vector: Sizes, *bounds: Sizes) -> Sizes | None:
    begin, end, strides = map(fixed, bounds)
    if begin is None or end is None or strides is None:
        return None
    try:
        (key,) = slice_key(begin, end, strides, *(node.attrs[mask] for mask in MASKS)).items
        return vector[key] if isinstance(key, slice) else (vector[key],)
    except (ValueError, IndexError, TypeError):
        return None  # The run reports it, if the op is reached.


def _rearranged(node: Node, sizes: Sizes, axes: list[int]) -> Sizes | None:
    """The result of an op whose second input lists axes."""
    rank = len(sizes) + (node.type == "ExpandDims")
    if not all(-rank <= axis < rank for axis in axes):
        return None
    axes = [axis % rank for axis in axes]
    if node.type == "ExpandDims":
        return (*sizes[: axes[0]], 1, *sizes[axes[0] :]) if axes else None
    if node.type == "Transpose":
        return tuple(sizes[axis] for axis in axes)
    kept = (1,) if node.attrs["keep_dims"] else ()
    return sum((kept if axis in axes else (size,) for axis, size in enumerate(sizes)), ())


class Extents:
    """`pushes` gives, for each pop that replays a loop's turns, its push."""

    def __init__(self, pushes: Mapping[Node, Node] | None = None) -> None:
        self._pushes = pushes or {}
        self._sizes: dict[Slot, Sizes] = {}
        self._values: dict[Slot, Sizes] = {}

    def sizes(self, slot: Slot) -> Sizes | None:
        return self._sizes.get(slot)

    def values(self, slot: Slot) -> Sizes | None:
        """The elements of an integer vector or scalar, such as a shape."""
        if (value := slot.constant) is None:
            return self._values.get(slot)
        is_short = value.dtype.kind == "i" and value.ndim <= 1 and value.size <= _MOST_AXES
        return tuple(value.reshape(-1).tolist()) if is_short else None

    def same(self, first: Slot, second: Slot) -> bool:
        return first in self._sizes and self._sizes[first] == self._sizes.get(second)

    def hand_over(self, old: Slot, new: Slot) -> None:
        """`new` stands for `old` from here on."""
        for known in (self._sizes, self._values):
            if old in known:
                known[new] = known[old]

    def tiled_to(self, x: Slot, multiples: Slot) -> Slot | None:
        """The shape from which a sum's gradient works out its multiples: `shape // max(shape(x), 1)`."""
        if multiples.node.type != "FloorDiv" or (limited := multiples.node.inputs[1].node).type != "Maximum":
            return None
        shape, (kept, least) = multiples.node.inputs[0], map(self.values, limited.inputs)
        whole = self.values(shape)
        if least != (1,) or kept is None or kept != self.sizes(x) or whole is None or len(whole) != len(kept):
            return None
        return shape if all(size in (1, full) for size, full in zip(kept, whole)) else None

    def learn(self, node: Node) -> None:
        """Nodes must come after their inputs."""
        for slot in node.outputs:
            # A reference may have another shape each time that it is read.
            if slot.dims is None or slot.dtype._is_ref_dtype:
                continue
            if None not in slot.dims:
                self._sizes[slot] = slot.dims
                if len(slot.dims) <= 1 and slot.dtype in (dtypes.int32, dtypes.int64) and node.inputs:
                    self._learn_values(node, slot, slot.dims[0] if slot.dims else 1)
                continue
            derived = self._derived(node, slot)
            if derived is None or len(derived) != len(slot.dims):
                derived = (None,) * len(slot.dims)
            self._sizes[slot] = tuple(
                known if known is not None else name if name is not None else (slot, axis)
                for axis, (known, name) in enumerate(zip(slot.dims, derived))
            )

    def _learn_values(self, node: Node, slot: Slot, count: int | None) -> None:
        values = self._computed(node, slot)
        if values is not None and len(values) == count and None not in values:
            self._values[slot] = values

    def _computed(self, node: Node, slot: Slot) -> Sizes | None:
        if node.type in ("Shape", "ShapeN"):
            return self.sizes(node.inputs[slot.index])
        if node.type == "Size":
            sizes = self.sizes(node.inputs[0])
            return None if sizes is None else tuple(size for size in sizes if size != 1) or (1,)
        if node in self._pushes:
            return self.values(self._pushes[node].inputs[1])
        if node.type in ("Identity", "ExpandDims", "Switch") or node.attrs.get("is_constant"):
            return self.values(node.inputs[0])
        given = [each for each in map(self.values, node.inputs) if each is not None]
        if len(given) < len(node.inputs):
            return None
        if node.type == "Cast":
            return given[0] if all(abs(n) < 1 << 31 for n in given[0] if type(n) is int) else None
        if node.type in ("Pack", "ConcatV2"):
            return sum(given if node.type == "Pack" else given[:-1], ())
        if node.type == "Sub" and len(given[0]) == len(given[1]):
            return tuple(map(_difference, *given))
        if node.type == "ConcatOffset" and (axis := fixed(given[0])) and 0 <= axis[0] < len(given[1]):
            before = fixed(tuple(each[axis[0]] for each in given[1 : 1 + slot.index]))
            return (
                None if before is None else tuple(sum(before) * (i == axis[0]) for i in range(len(given[1])))
            )
        if node.type == "DynamicStitch":
            places, items = (sum(half, ()) for half in (given[: len(given) // 2], given[len(given) // 2 :]))
            placed = dict(zip(places, items)) if len(places) == len(items) else {}
            return tuple(map(placed.get, range(len(placed))))
        return _sliced(node, *given) if node.type == "StridedSlice" and node.inputs[0].dims else None

    def _derived(self, node: Node, slot: Slot) -> Sizes | None:
        if node.type in _TAKES_SHAPE:
            # Only a measured size is sure not to be -1.
            wanted = self.values(node.inputs[_TAKES_SHAPE[node.type]])
            return wanted and tuple(None if type(size) is int and size < 0 else size for size in wanted)
        if node in self._pushes:
            return self.sizes(self._pushes[node].inputs[1])
        if node.type == "Switch" or node.attrs.get("is_constant"):
            return self.sizes(node.inputs[0])
        # The names within a loop are for one turn, so none of them may leave it.
        if not node.inputs or node.type in ("Exit", "NextIteration"):
            return None
        if any(each not in self._sizes for each in node.inputs):
            return None
        given, rule = [self._sizes[each] for each in node.inputs], SHAPE_RULES.get(node.type)
        if node.type == "ConcatV2":
            return _but(given[0], node.inputs[-1])
        if node.type == "Split":
            return _but(given[1], node.inputs[0])
        if node.type == "SplitV":
            return _but(given[0], node.inputs[2])
        if node.type == "SparseSoftmaxCrossEntropyWithLogits":
            return given[0][: 1 + slot.index]
        if slot.index:
            return None
        if node.type in _LIKE_FIRST or rule is same_shape or rule is merged_shape:
            return given[0]
        if rule is broadcast_shape:
            return functools.reduce(_broadcast, given)
        return self._by_type(node, given)

    def _by_type(self, node: Node, given: list[Sizes]) -> Sizes | None:
        first = given[0]
        if node.type == "MatMul" and len(first) == len(given[1]) == 2:
            return first[node.attrs["transpose_a"]], given[1][not node.attrs["transpose_b"]]
        if node.type == "BatchMatMulV2" and min(map(len, given)) >= 2:
            rows, columns = first[node.attrs["adj_x"] - 2], given[1][-1 - node.attrs["adj_y"]]
            return (*_broadcast(first[:-2], given[1][:-2]), rows, columns)
        if node.type == "Pad" and (widths := node.inputs[1].constant) is not None:
            return tuple(None if pair.any() else size for size, pair in zip(first, widths))
        if node.type == "Select":
            return given[1]
        if node.type == "GatherV2" and number(node.inputs[2]) == 0 and not node.attrs["batch_dims"]:
            return given[1] + first[1:]
        if node.type == "Tile":
            shape = self.tiled_to(*node.inputs) or (node.inputs[1] if set(first) == {1} else None)
            return None if shape is None else self.values(shape)
        if node.type == "Slice" and (wanted := self.values(node.inputs[2])) is not None:
            starts = self.values(node.inputs[1]) or itertools.repeat(None)
            parts = zip(first, starts, wanted)
            return tuple(
                size if size != -1 else whole if start == 0 else None for whole, start, size in parts
            )
        if node.type in ("ExpandDims", "Transpose") or node.type in _REDUCTIONS:
            axes = fixed(self.values(node.inputs[1]))
            return None if axes is None else _rearranged(node, first, axes)
        return (first[0], None, None, None) if node.type in _KEEPS_BATCH and first else None
