"""Python's operators on tensors and variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.graph import (
    SparseTensor,
    Tensor,
    TensorLike,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    name_scope,
    register_operator,
)
from evergraph.ops.math import abs_round, arithmetic, comparisons, division
from evergraph.ops.math.matmul import matmul


def _add(x: Tensor, y: Tensor, name: str) -> Tensor:
    return (arithmetic.add if x.dtype.base_dtype is dtypes.string else arithmetic.add_v2)(x, y, name)


def _multiply(x: Tensor, y: Tensor | SparseTensor, name: str) -> Tensor | SparseTensor:
    if isinstance(y, SparseTensor):
        return ops.sparse.arithmetic.scaled(y, x, name)
    return arithmetic.multiply(x, y, name)


def _register_sparse(stem: str) -> None:
    register_operator(f"sparse.__{stem}__", lambda x, y: ops.sparse.arithmetic.with_dense(stem, x, y))


def _register_pair(stem: str, build: Callable[..., Any]) -> None:
    reflected_name = f"__r{stem}__"

    def forward(x: Tensor, y: TensorLike) -> Any:
        if isinstance(y, Tensor) and executing_eagerly():  # Nothing to convert, and nothing to name.
            return build(x, y, name=None)
        with name_scope(None, stem, [x, y]) as scope:
            if not isinstance(y, Tensor | SparseTensor):
                try:
                    y = convert_to_tensor(y, name="y", preferred_dtype=x.dtype.base_dtype)
                except TypeError:
                    if hasattr(type(y), reflected_name):
                        return NotImplemented
                    raise
            return build(x, y, name=scope)

    def reflected(y: Tensor, x: TensorLike) -> Any:
        with name_scope(None, stem, [x, y]) as scope:
            return build(convert_to_tensor(x, y.dtype.base_dtype, name="x"), y, name=scope)

    register_operator(f"__{stem}__", forward)
    register_operator(reflected_name, reflected)


_PAIRS: dict[str, Callable[..., Any]] = {
    "add": _add,
    "sub": arithmetic.subtract,
    "mul": _multiply,
    "pow": arithmetic.pow,
    "div": division.div,
    "truediv": division.truediv,
    "floordiv": division.floor_div,
    "mod": division.floormod,
    "matmul": matmul,
    "and": comparisons.logical_and,
    "or": comparisons.logical_or,
    "xor": comparisons.logical_xor,
}
_SINGLES: dict[str, Callable[..., Tensor]] = {
    "neg": abs_round.negative,
    "abs": abs_round.abs,
    "invert": comparisons.logical_not,
    "lt": comparisons.less,
    "le": comparisons.less_equal,
    "gt": comparisons.greater,
    "ge": comparisons.greater_equal,
}
for _stem, _build in _PAIRS.items():
    _register_pair(_stem, _build)
for _stem, _build in _SINGLES.items():
    register_operator(f"__{_stem}__", _build)
for _stem in ("mul", "div", "truediv"):
    _register_sparse(_stem)
