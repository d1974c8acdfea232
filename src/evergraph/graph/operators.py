"""Python's operators on tensors and variables. `ops/math/operators.py` says what each one builds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from evergraph.graph.tensor import Tensor

_BUILDERS: dict[str, Callable[..., Any]] = {}


def register_operator(name: str, builder: Callable[..., Any]) -> None:
    """Make `builder(tensor, *operands)` the meaning of a special method such as `__add__`."""
    _BUILDERS[name] = builder


def _operator(name: str) -> Callable[..., Tensor]:
    def method(self: Operators, *operands: Any) -> Tensor:
        return _BUILDERS[name](self._operand(), *operands)

    method.__name__ = name
    return method


@dataclass(frozen=True)
class Reference:
    """A hashable stand-in for a tensor or a variable."""

    target: Operators

    def deref(self) -> Operators:
        return self.target


class Operators:
    # NumPy then leaves `array * tensor` to `__rmul__`.
    __array_priority__ = 100

    def _operand(self) -> Any:
        return self

    def experimental_ref(self) -> Reference:
        return Reference(self)

    __add__, __radd__ = _operator("__add__"), _operator("__radd__")
    __sub__, __rsub__ = _operator("__sub__"), _operator("__rsub__")
    __mul__, __rmul__ = _operator("__mul__"), _operator("__rmul__")
    __div__, __rdiv__ = _operator("__div__"), _operator("__rdiv__")
    __truediv__, __rtruediv__ = _operator("__truediv__"), _operator("__rtruediv__")
    __floordiv__, __rfloordiv__ = _operator("__floordiv__"), _operator("__rfloordiv__")
    __mod__, __rmod__ = _operator("__mod__"), _operator("__rmod__")
    __pow__, __rpow__ = _operator("__pow__"), _operator("__rpow__")
    __matmul__, __rmatmul__ = _operator("__matmul__"), _operator("__rmatmul__")
    __and__, __rand__ = _operator("__and__"), _operator("__rand__")
    __or__, __ror__ = _operator("__or__"), _operator("__ror__")
    __xor__, __rxor__ = _operator("__xor__"), _operator("__rxor__")
    __lt__, __le__ = _operator("__lt__"), _operator("__le__")
    __gt__, __ge__ = _operator("__gt__"), _operator("__ge__")
    __neg__, __abs__, __invert__ = _operator("__neg__"), _operator("__abs__"), _operator("__invert__")
    __getitem__ = _operator("__getitem__")


def sparse_operator(name: str) -> Callable[..., Any]:
    """A special method of SparseTensor, registered as `sparse.__mul__` and so on."""
    return lambda self, other: _BUILDERS["sparse." + name](self, other)


class VariableLike(Operators):
    """What the layers below `variables/` know of a variable."""

    def _to_tensor(self, dtype: Any = None, name: str | None = None, as_ref: bool = False) -> Tensor:
        """The variable's value, or with `as_ref` its reference."""
        raise NotImplementedError

    def _as_graph_element(self) -> Tensor:
        """The tensor that stands for the variable in fetches and feeds."""
        raise NotImplementedError

    def _operand(self) -> Tensor:
        return self._to_tensor(None, None, False)
