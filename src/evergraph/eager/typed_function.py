"""`Defun`, the decorator for graph functions that came before `tf.function`."""

from __future__ import annotations

import functools
import itertools
import uuid
from collections.abc import Callable
from typing import Any

from evergraph import ops
from evergraph.eager.inlining import call_inline
from evergraph.graph import (
    Operation,
    Tensor,
    apply_op,
    convert_n_to_tensor,
    convert_to_tensor,
    dtypes,
    executing_eagerly,
    name_scope,
    nest,
)
from evergraph.graph.recording import ExecutedOperation
from evergraph.ops.core import RegisterGradient

# These only tune how TensorFlow compiles the function.
_HINTS = {"noinline", "compiled", "separate_compiled_gradients", "out_names", "capture_by_value"}


def _imported_gradient(grad_func: Callable[..., Any], op: Operation, *grads: Tensor) -> list[Tensor | None]:
    count = op.attrs["_result_count"]
    return [None] * count + nest.flatten(grad_func(*op.inputs[count:], *grads[:count]))


class Defun:
    """Decorates a function of tensors with the given dtypes. Each call adds its ops to the graph.

    Its gradient is `grad_func(*inputs, *grads)` or `python_grad_func(op, *grads)`, if one is given.
    """

    def __init__(
        self,
        *input_types: Any,
        func_name: str | None = None,
        grad_func: Callable[..., Any] | None = None,
        python_grad_func: Callable[..., Any] | None = None,
        shape_func: Callable[[Operation], Any] | None = None,
        **hints: Any,
    ) -> None:
        if unknown := hints.keys() - _HINTS:
            raise ValueError(f"Unknown keyword arguments: {sorted(unknown)}")
        self._types = [dtypes.as_dtype(dtype) for dtype in input_types]
        self._name, self._shape_func, self._gradient = func_name, shape_func, python_grad_func
        self._stored_rule: str | None = None
        if grad_func is not None:
            self._gradient = lambda op, *grads: grad_func(*op.inputs, *grads)
            # A stored graph holds only a rule's name. Where that is unknown, asking for the gradient raises.
            self._stored_rule = f"Defun-{uuid.uuid4().hex}"
            RegisterGradient(self._stored_rule)(functools.partial(_imported_gradient, grad_func))

    def __call__(self, func: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(func)
        def call(*args: Any, name: str | None = None) -> Any:
            if self._types and len(args) != len(self._types):
                raise ValueError(f"Expected number of arguments: {len(self._types)}, received: {len(args)}")
            with name_scope(name, self._name or func.__name__.strip("<>_")) as scope:
                inputs = [convert_to_tensor(*pair) for pair in itertools.zip_longest(args, self._types)]
                key = (call, *(tensor.dtype.base_dtype for tensor in inputs))
                returned = call_inline(key, func.__name__, lambda: func(*inputs))
                if returned is None:
                    return ops.no_op(name=scope)
                outputs = self._with_rules(inputs, convert_n_to_tensor(nest.flatten(returned)), scope)
            return outputs[0] if len(outputs) == 1 else tuple(outputs)

        return call

    def _with_rules(self, inputs: list[Tensor], results: list[Tensor], name: str) -> list[Tensor]:
        count, rule = len(results), self._gradient
        # One op bears the call's name, so that "name:1" is its second result.
        if rule is None and count == 1:
            results = [ops.identity(results[0], name)]
        else:
            results = apply_op("IdentityN", [[*results, *(inputs if rule else ())]], name)[:count]
        # What the user's rules take for the op: the call as a whole.
        whole = ExecutedOperation(self._name or "Defun", inputs, results, {})
        if rule is not None:
            results[0].op.own_gradient = lambda _, *grads: (
                [None] * count + nest.flatten(rule(whole, *grads[:count]))
            )
        if self._stored_rule is not None and not executing_eagerly():
            results[0].op.attrs.update(_gradient_op_type=self._stored_rule, _result_count=count)
        for result, shape in zip(results, self._shape_func(whole) if self._shape_func else ()):
            result.set_shape(shape)
        return results
