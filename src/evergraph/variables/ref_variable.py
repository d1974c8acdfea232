"""Reference variables, TensorFlow 1's default: ops read the buffer itself, and see later writes."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, TensorShape, apply_op, colocate_with, device
from evergraph.variables.dependent import safe_initial_value
from evergraph.variables.request import (
    Device,
    Function,
    Request,
    VariableAggregation,
    VariableSynchronization,
)
from evergraph.variables.variable import Variable


class RefVariable(Variable):
    """A variable held by a `VariableV2` op, whose one `read` op serves every use."""

    def __init__(
        self,
        initial_value: Function | TensorLike = None,
        trainable: bool | None = None,
        collections: Collection[Any] | None = None,
        validate_shape: bool = True,
        caching_device: Device = None,
        name: str | None = None,
        variable_def: Any = None,
        dtype: Any = None,
        expected_shape: Any = None,
        import_scope: str | None = None,
        constraint: Function | None = None,
        synchronization: VariableSynchronization | None = None,
        aggregation: VariableAggregation | None = None,
        shape: Any = None,
    ) -> None:
        self._create(Request.of(locals()))

    def _build(self, request: Request, scope: str) -> None:
        initial = self._initial_value = self._make_initial_value(request, scope)
        shape = initial.shape if request.shape is None and request.validate_shape else request.shape
        self._variable = apply_op(
            "VariableV2", [], scope, shape=TensorShape(shape), dtype=initial.dtype.base_dtype
        )
        if request.validate_shape and not initial.shape.is_fully_defined():
            raise ValueError(
                f"initial_value must have a shape specified: {initial}. "
                "Give it a full static shape, or pass validate_shape=False."
            )
        self._initializer_op = ops.assign(
            self._variable, safe_initial_value(initial, scope), request.validate_shape
        ).op
        cache = request.caching_device
        with colocate_with(self.op) if cache is None else device(cache):
            self._snapshot = ops.identity(self._variable, name="read")

    def _as_graph_element(self) -> Tensor:
        return self._variable

    def set_shape(self, shape: Any) -> None:
        """Add to what is statically known of the shape."""
        self._variable.set_shape(shape)
        self._snapshot.set_shape(shape)

    def _write(self, op_type: str, value: TensorLike, use_locking: bool, name: str | None, read: bool) -> Any:
        result = apply_op(op_type, [self._variable, value], name, use_locking=use_locking)
        return result if read else result.op

    def sparse_read(self, indices: TensorLike, name: str | None = None) -> Tensor:
        raise AttributeError("Only resource variables have sparse_read; use tf.gather.")

    def gather_nd(self, indices: TensorLike, name: str | None = None) -> Tensor:
        raise AttributeError("Only resource variables have gather_nd; use tf.gather_nd.")
