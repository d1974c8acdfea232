"""Shape arithmetic as one Python expression for each shape that an op needs.

Slicing, packing and multiplying small integer vectors happens here, once, on expressions. A run then only
reads the tensors' sizes and evaluates what is left, such as `[a[0] * a[1], 256]`.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from evergraph.graph import dtypes
from evergraph.ops.array.slice_keys import MASKS, slice_key
from evergraph.ops.core.values import Form
from evergraph.runtime.program import SIZES, Node, Program, Slot
from evergraph.runtime.rewrites.editing import controls_of, fused, sweep

_MAX_ITEMS, _MAX_TEXT = 16, 400


class _Formula(NamedTuple):
    """An array of expressions in which `{n}` is the sizes of source n. Only integers enter the text."""

    items: np.ndarray
    sources: frozenset[int]
    controls: list[Node]


def _texts(items: Any) -> np.ndarray:
    return np.asarray(items, object)


def _binary(template: str) -> Callable[..., Any]:
    return lambda node, x, y: np.frompyfunc(template.format, 2, 1)(x, y)


def _quotient(template: str) -> Callable[..., Any]:
    # Only a fixed divisor is safe: for zero the op has an error of its own.
    return lambda node, x, y: _binary(template)(node, x, y) if _fixed(node, 1).all() else None


def _fixed(node: Node, index: int) -> np.ndarray:
    if (value := node.inputs[index].constant) is None:
        raise ValueError
    return value


def _sliced(node: Node, x: np.ndarray, *_: Any) -> Any:
    bounds = [_fixed(node, index).tolist() for index in (1, 2, 3)]
    return x[slice_key(*bounds, *(node.attrs[mask] for mask in MASKS)).items]


def _gathered(node: Node, x: np.ndarray, *_: Any) -> Any:
    indices = _fixed(node, 1)
    return (
        x[indices] if _fixed(node, 2) == 0 and (indices >= 0).all() and not node.attrs["batch_dims"] else None
    )


def _stitched(node: Node, *operands: np.ndarray) -> Any:
    count = len(operands) // 2
    places = np.concatenate([_fixed(node, index).reshape(-1) for index in range(count)]).tolist()
    items = np.concatenate([part.reshape(-1) for part in operands[count:]])
    placed = dict(zip(places, items, strict=True))
    return [placed[place] for place in sorted(placed)] if sorted(placed) == [*range(len(placed))] else None


def _product(node: Node, x: np.ndarray, _: Any) -> Any:
    whole = x.ndim == 1 and _fixed(node, 1).reshape(-1).tolist() == [0] and not node.attrs["keep_dims"]
    return f"({' * '.join(x) or 1})" if whole else None


_COMPARISONS = {"Less": "<", "LessEqual": "<=", "Greater": ">", "GreaterEqual": ">="}
# Python's integers have no limit, so these ops' results are wrapped to their dtype.
_MAY_OVERFLOW = {"Prod", "Cast", "Add", "AddV2", "Sub", "Mul", "FloorDiv"}
_RULES: dict[str, Any] = {
    **{name: _binary(f"({{}} {sign} {{}})") for name, sign in _COMPARISONS.items()},
    "StridedSlice": _sliced,
    "GatherV2": _gathered,
    "Prod": _product,
    "DynamicStitch": _stitched,
    "Pack": lambda node, *parts: np.stack(parts, node.attrs["axis"]),
    "ConcatV2": lambda node, *parts: np.concatenate(parts[:-1], int(_fixed(node, -1))),
    "ExpandDims": lambda node, x, _: np.expand_dims(x, _fixed(node, 1).item()),
    "Reshape": lambda node, x, _: x.reshape(_fixed(node, 1)),
    "Identity": lambda node, x: x,
    "Cast": lambda node, x: x,
    "Add": _binary("({} + {})"),
    "AddV2": _binary("({} + {})"),
    "Sub": _binary("({} - {})"),
    "Mul": _binary("({} * {})"),
    "Maximum": _binary("max({}, {})"),
    "Minimum": _binary("min({}, {})"),
    "FloorDiv": _quotient("({} // {})"),
    "FloorMod": _quotient("({} % {})"),
}


def _int32(number: int) -> int:
    return (number + (1 << 31)) % (1 << 32) - (1 << 31)


def _int64(number: int) -> int:
    return (number + (1 << 63)) % (1 << 64) - (1 << 63)


@functools.lru_cache(maxsize=1024)
def _function(count: int, body: str, exact: bool = True) -> Callable[..., Any]:
    """Unless `exact`, it leaves out the wrapping, which no size of an existing tensor needs."""
    wrappers = {"int32": _int32, "int64": _int64} if exact else dict.fromkeys(("int32", "int64"), lambda x: x)
    return eval(f"lambda {', '.join(f's{number}' for number in range(count))}: {body}", wrappers)


class _Arithmetic:
    def __init__(self) -> None:
        self._formulas: dict[Slot, _Formula] = {}
        self._sizes: list[Slot] = []
        self._numbers: dict[Slot, int] = {}

    def _formula_of(self, slot: Slot) -> _Formula | None:
        value = slot.constant
        if value is None or value.dtype.kind != "i" or value.size > _MAX_ITEMS:
            return self._formulas.get(slot)
        return _Formula(_texts(np.frompyfunc("({:d})".format, 1, 1)(value)), frozenset(), slot.node.controls)

    def _measured(self, node: Node) -> _Formula | None:
        tensor = node.inputs[0]
        # A reference is read at the op's own turn, and strings are not tensors.
        if (
            tensor.dims is None
            or tensor.dtype._is_ref_dtype
            or not tensor.dtype.is_floating | tensor.dtype.is_integer
        ):
            return None
        if tensor not in self._numbers:
            self._numbers[tensor] = len(self._sizes)
            (sizes,) = fused(SIZES, operator.attrgetter("shape"), [tensor], node.outputs, results=[Form.INTS])
            sizes.node.controls = []
            self._sizes.append(sizes)
        number = self._numbers[tensor]
        items = [f"{{{number}}}[{axis}]" for axis in range(len(tensor.dims))]
        count = f"({' * '.join(items) or 1})"
        return _Formula(_texts(items if node.type == "Shape" else count), frozenset([number]), node.controls)

    def _derived(self, node: Node) -> _Formula | None:
        if not any(slot in self._formulas for slot in node.inputs):
            return None
        operands = [formula for slot in node.inputs if (formula := self._formula_of(slot))]
        if len(operands) < len(node.inputs):
            return None
        try:
            items = _RULES[node.type](node, *(operand.items for operand in operands))
        except (ValueError, IndexError, TypeError):
            return None  # An index is not fixed, or the op will fail and should do so itself.
        controls = list(dict.fromkeys(c for operand in operands for c in operand.controls)) + controls_of(
            [node]
        )
        sources = frozenset().union(*(operand.sources for operand in operands))
        if items is None:
            return None
        if node.type in _MAY_OVERFLOW:
            items = np.frompyfunc(f"{node.outputs[0].dtype.name}({{}})".format, 1, 1)(items)
        return _Formula(_texts(items), sources, controls)

    def __call__(self, node: Node) -> Sequence[Slot] | None:
        is_test = node.type in _COMPARISONS and node.outputs[0].dims == ()
        if not is_test and (
            len(node.outputs) != 1 or node.outputs[0].dtype not in (dtypes.int32, dtypes.int64)
        ):
            return None
        if node.type in ("Shape", "Size"):
            formula = self._measured(node)
        else:
            formula = self._derived(node) if node.type in _RULES else None
        if formula is None or formula.items.ndim > 1:
            return None
        text = f"[{', '.join(formula.items)}]" if formula.items.ndim else formula.items.item()
        if len(text) > _MAX_TEXT:
            return None
        numbers = sorted(formula.sources)
        body = _renamed(text, numbers)
        forms, form = [Form.INTS] * len(numbers), Form.INTS if formula.items.ndim else Form.SCALAR
        inputs = [self._sizes[number] for number in numbers]
        (slot,) = fused(
            "_ShapeFormula", _function(len(numbers), body), inputs, node.outputs, (), forms, [form]
        )
        slot.node.attrs, slot.node.controls = {"body": body}, list(dict.fromkeys(formula.controls))
        if not is_test:
            self._formulas[slot] = formula
        return [slot]


def _renamed(text: str, numbers: Sequence[int]) -> str:
    for position, number in enumerate(numbers):
        text = text.replace(f"{{{number}}}", f"s{position}")
    return text


@dataclass(frozen=True)
class Product:
    """A number times the sizes of some axes. Any other arithmetic on it raises TypeError."""

    factor: int
    axes: tuple[int, ...]

    def __mul__(self, other: Product | int) -> Product:
        other = other if isinstance(other, Product) else Product(other, ())
        return Product(self.factor * other.factor, tuple(sorted(self.axes + other.axes)))

    __rmul__ = __mul__


def as_products(shape: Slot, tensor: Slot, sizes: Sequence[Product]) -> list[Product] | None:
    """`shape` in terms of the `sizes` of `tensor`, if it depends on nothing else and only multiplies them."""
    node = shape.node
    if shape.constant is not None:
        items = shape.constant.tolist()
    elif node.type == "_ShapeFormula" and [each.node.inputs for each in node.inputs] == [[tensor]]:
        try:
            items = _function(1, node.attrs["body"], exact=False)(sizes)
        except TypeError:
            return None
    else:
        return None
    return [Product(1, ()) * item for item in items] if isinstance(items, list) else None


def compile_shape_arithmetic(program: Program) -> None:
    sweep(program, _Arithmetic())
