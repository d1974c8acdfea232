"""The short path of an eager op: a call like an earlier one goes straight to its kernel.

Two calls are alike if they have the same op type and attributes, tensors of the same dtypes and forms, and
the same Python numbers. Those decide all of `apply_op`'s checks and conversions, which therefore run once.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from evergraph.eager import kernels
from evergraph.eager.tensor import EagerTensor
from evergraph.graph import DType, TensorLike, dtypes
from evergraph.graph.apply import checked_eager_call, grouped_results
from evergraph.graph.recording import ExecutedOperation, listening
from evergraph.ops.core.definition import DEFINITIONS
from evergraph.ops.core.effects import Effect
from evergraph.ops.core.values import CPU, Form, convert, converter
from evergraph.platform.quiet_numpy import quietly
from evergraph.runtime.blame import as_op_error
from evergraph.variables.resource_variable import ResourceVariable

_MAX_CALLS = 4096
_MAX_LITERALS = 16
_INT, _EAGER = {int}, {EagerTensor}
_EXACT = {bool, int, str, type(None)}
_TENSOR = Form.TENSOR
_PLAIN = (dtypes.float32, dtypes.float64)


class _KnownCall:
    """A checked call. It keeps the tensors made of its Python numbers, and no other operand."""

    def __init__(self, op_type: str, inputs: Sequence[TensorLike], given: dict[str, Any]) -> None:
        signature, groups, attrs = checked_eager_call(op_type, inputs, given)
        self.type, self.signature, self.attrs = op_type, signature, attrs
        self.output_types = tuple(signature.output_dtypes(attrs))
        self.has_one_result = len(signature.outputs) == 1 and not signature.outputs[0].is_list
        self.literals: list[tuple[int, EagerTensor]] = []
        operands: list[Any] = []
        # Tensors in a list that is one input are packed by an op, which must run each time.
        self.is_repeatable = True
        for argument, value, group in zip(signature.inputs, inputs, groups):
            if type(value) is EagerTensor:
                self.is_repeatable &= not argument.is_list
            elif _is_tensor_list(value):
                self.is_repeatable &= argument.is_list
            else:
                self.literals += enumerate(group, len(operands))  # type: ignore[arg-type]
            operands += group
        # A random stream belongs to the kernel that all equal ops share, so that is looked up each time.
        self.is_repeatable &= not DEFINITIONS[op_type].effects & Effect.DRAWS and op_type != "VarHandleOp"
        self.is_repeatable &= not DEFINITIONS[op_type].effects & Effect.CALLS
        self.kernel = kernel = kernels.kernel_for(op_type, operands, self.output_types, attrs)
        self.conversions = [
            (index, _conversion(tensor, form))
            for index, (tensor, form) in enumerate(zip(operands, kernel.inputs))
            if tensor.form is not form
        ]
        self.takes_lists = any(count is not None for count in kernel.input_groups)
        self.gives_one_tensor = kernel.output_groups == (None,) and kernel.outputs == (_TENSOR,)

    def run(self, operands: list[Any]) -> Any:
        for index, literal in self.literals:
            operands.insert(index, literal)
        kernel, values = self.kernel, [tensor.held for tensor in operands]
        try:
            for index, conversion in self.conversions:
                values[index] = conversion(values[index])
            results = (
                quietly(kernel.__call__, values) if self.takes_lists else quietly(kernel.function, *values)
            )
        except kernels.FAILURES as error:
            raise as_op_error(error, None, f" [Op:{self.type}]") from None
        outputs: list[Any]
        if self.gives_one_tensor and not self.takes_lists:
            outputs = [EagerTensor(results, _TENSOR, self.output_types[0])]
        else:
            results = results if self.takes_lists else kernel.flattened(results)
            outputs = list(map(kernels.from_result, results, kernel.outputs, self.output_types))
        if recorders := listening.recorders:
            op = ExecutedOperation(self.type, operands, outputs, self.attrs)
            for recorder in recorders:
                recorder.note_operation(op)
        if self.has_one_result:
            return outputs[0]
        return grouped_results(self.signature, self.attrs, outputs, None) if self.signature.outputs else None


def _conversion(tensor: EagerTensor, form: Form) -> Callable[[Any], Any]:
    if tensor.form is Form.OBJECT or form in (Form.CELL, Form.OBJECT):  # It fails, and should when it runs.
        return functools.partial(convert, source=tensor.form, target=form, dtype=tensor.dtype)
    return converter(tensor.form, form, tensor.dtype, CPU)


def _is_tensor_list(value: object) -> bool:
    return (type(value) is list or type(value) is tuple) and set(map(type, value)) == _EAGER


def _literal_key(value: Any) -> tuple[object, ...] | None:
    """Equal only for values that mean the same, unlike 1 and True, or 0.0 and -0.0. None for other kinds."""
    kind = type(value)
    if kind in _EXACT:
        return kind, value
    if kind is float:
        return kind, repr(value)
    if (kind is list or kind is tuple) and len(value) <= _MAX_LITERALS and _INT.issuperset(map(type, value)):
        return kind, *value
    return None


def _read(handle: Any, dtype: Any = None) -> EagerTensor | None:
    """The commonest op of all. None leaves what is unusual or wrong to the general path."""
    if type(handle) is not EagerTensor or handle.variable_type[1] is not dtype or dtype not in _PLAIN:
        return None
    if handle.held.value is None:
        return None
    result = EagerTensor(handle.held.read(), _TENSOR, dtype)
    if recorders := listening.recorders:
        op = ExecutedOperation("ReadVariableOp", [handle], [result], {"dtype": dtype})
        for recorder in recorders:
            recorder.note_operation(op)
    return result


_calls: dict[Hashable, _KnownCall] = {}


def apply_known(op_type: str, inputs: Sequence[TensorLike], given: dict[str, Any]) -> Any:
    """What `apply_op` returns, or NotImplemented for a call that has to take the long way."""
    if (restores := EagerTensor.owning_graph.deferred_restores).waiting:
        restores.before_using(inputs)
    if op_type == "ReadVariableOp" and (read := _read(*inputs, **given)) is not None:
        return read
    key: list[object] = [op_type]
    operands: list[Any] = []
    for position, value in enumerate(inputs):
        kind = type(value)
        if kind is ResourceVariable and value._eager_name:
            value = value.value()
            kind, inputs = type(value), [*inputs[:position], value, *inputs[position + 1 :]]
        if kind is EagerTensor:
            key += value.dtype.name, value.form is _TENSOR
            operands.append(value)
        elif kind is not str and (literal := _literal_key(value)):
            key.append(literal)
        elif _is_tensor_list(value):
            key.append(tuple([(tensor.dtype.name, tensor.form is _TENSOR) for tensor in value]))
            operands += value
        else:
            return NotImplemented
    for name, value in given.items():
        if (literal := (value.name,) if type(value) is DType else _literal_key(value)) is None:
            return NotImplemented
        key += name, literal
    if (call := _calls.get(found := tuple(key))) is None:
        if len(_calls) >= _MAX_CALLS:
            _calls.clear()
        call = _calls[found] = _KnownCall(op_type, inputs, given)
    return call.run(operands) if call.is_repeatable else NotImplemented
