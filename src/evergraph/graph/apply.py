"""`apply_op`: add an op from Python operands, by its signature."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

from evergraph import errors
from evergraph.graph.conversion import convert_n_to_tensor, convert_to_tensor
from evergraph.graph.graph import SHAPE_RULES
from evergraph.graph.operation import Operation
from evergraph.graph.scopes import get_default_graph, graph_of
from evergraph.graph.signatures import (
    REQUIRED,
    Argument,
    Attribute,
    Signature,
    group_by_argument,
    plain_attribute,
    signature_of,
)
from evergraph.graph.tensor import Tensor, TensorLike


def renamed(new_name: str, new_value: Any, old_name: str, old_value: Any) -> Any:
    """The value of an argument that has two spellings, such as `axis` and `dim`."""
    if old_value is None:
        return new_value
    if new_value is not None:
        raise ValueError(f"Cannot specify both '{old_name}' and '{new_name}'")
    return old_value


def apply_op(op_type: str, inputs: Sequence[TensorLike], /, name: str | None = None, **given: Any) -> Any:
    """Add an op. Returns its one output, a named tuple of several, or the op itself if it has none."""
    known = get_default_graph().apply_known
    try:
        if known is not None and (results := known(op_type, inputs, given)) is not NotImplemented:
            return results
        return _apply(op_type, inputs, name, given)
    except (TypeError, errors.InvalidArgumentError):
        # A ragged tensor has its own form of some ops. Looking only after a failure costs the others nothing.
        ragged = next((each for each in _flat(inputs) if hasattr(type(each), "_apply_op")), None)
        if ragged is None:
            raise
    return ragged._apply_op(op_type, inputs, name, given)


def _flat(inputs: Sequence[TensorLike]) -> list[TensorLike]:
    return [item for value in inputs for item in (value if isinstance(value, (list, tuple)) else (value,))]


def _checked_attributes(
    op_type: str, inputs: Sequence[TensorLike], given: dict[str, Any]
) -> tuple[Signature, dict[str, Any]]:
    signature = signature_of(op_type)
    if op_type not in SHAPE_RULES:
        raise NotImplementedError(f"evergraph does not have the op {op_type}.")
    if signature is None:
        raise NotImplementedError(f"The op {op_type} is defined, but has no row in graph/signatures.tsv.")
    if len(inputs) != len(signature.inputs):
        raise TypeError(f"{op_type} takes {len(signature.inputs)} inputs, got {len(inputs)}")
    attrs = {attr: _attribute(signature, attr, value) for attr, value in given.items() if value is not None}
    return signature, attrs


def _apply(op_type: str, inputs: Sequence[TensorLike], name: str | None, given: dict[str, Any]) -> Any:
    signature, attrs = _checked_attributes(op_type, inputs, given)
    graph = graph_of(_flat(inputs))
    if graph.executes_eagerly != get_default_graph().executes_eagerly and not graph.building_function:
        raise _mixed_modes(op_type, graph.executes_eagerly)
    if graph.executes_eagerly:
        with graph.as_default():
            flat = [tensor for group in _eager_operands(signature, inputs, attrs) for tensor in group]
        op = graph.make_op(op_type, flat, signature.output_dtypes(attrs), None, attrs)
        return grouped_results(signature, op.attrs, op.outputs, None)
    with graph.as_default(), graph.name_scope(name or op_type) as scope:
        tensors: list[Tensor] = []
        references: list[Tensor] = []
        for argument, value in zip(signature.inputs, inputs):
            converted = _operand(signature, argument, value, attrs)
            tensors += converted
            if argument.is_ref:
                references += converted
        _complete(signature, attrs)
        with contextlib.ExitStack() as blocks:
            for reference in references:
                blocks.enter_context(graph.colocate_with(reference))
            op = graph.make_op(op_type, tensors, signature.output_dtypes(attrs), scope, attrs)
    return grouped_results(signature, op.attrs, op.outputs, op)


def _mixed_modes(op_type: str, has_eager_inputs: bool) -> Exception:
    if has_eager_inputs:
        return RuntimeError(
            f"Attempting to capture an EagerTensor as an input of {op_type}, in a graph. Pass its numpy()."
        )
    return TypeError(
        f"{op_type} got Graph tensors under eager execution. Build it inside `with graph.as_default()`."
    )


def checked_eager_call(
    op_type: str, inputs: Sequence[TensorLike], given: dict[str, Any]
) -> tuple[Signature, list[list[Tensor]], dict[str, Any]]:
    """The signature, each input's tensors and all the attributes of an eager op that is about to run."""
    signature, attrs = _checked_attributes(op_type, inputs, given)
    return signature, _eager_operands(signature, inputs, attrs), attrs


def _eager_operands(
    signature: Signature, inputs: Sequence[TensorLike], attrs: dict[str, Any]
) -> list[list[Tensor]]:
    """Convert the inputs and complete `attrs`. Operands of the wrong type are an error of the run."""
    try:
        groups = [
            _operand(signature, argument, value, attrs) for argument, value in zip(signature.inputs, inputs)
        ]
    except TypeError as error:
        has_no_kernel = "not in list of allowed values" in str(error)
        if str(error).startswith("Expected "):  # A Python value that does not convert never reaches a kernel.
            raise
        kind = errors.NotFoundError if has_no_kernel else errors.InvalidArgumentError
        raise kind.of(f"cannot compute {signature.name}: {error} [Op:{signature.name}]") from None
    _complete(signature, attrs)
    return groups


def grouped_results(
    signature: Signature, attrs: dict[str, Any], outputs: list[Tensor], for_none: Operation | None
) -> Any:
    """An op's flat outputs as its builder returns them."""
    if len(signature.outputs) == 1 and not signature.outputs[0].is_list:
        return outputs[0]
    results = group_by_argument(signature.outputs, attrs, outputs)
    if len(results) > 1:
        return signature.result_type(*results)
    return results[0] if outputs or (results and not signature.is_stateful) else for_none


def _attribute(signature: Signature, name: str, value: Any) -> Any:
    if name not in signature.attrs:
        raise TypeError(f"Op {signature.name} has no attribute '{name}'")
    attribute = signature.attrs[name]
    try:
        value = plain_attribute(attribute.kind, value)
    except TypeError as error:
        raise TypeError(f"{error} for argument '{name}' of '{signature.name}' Op.") from None
    check_attribute(signature, attribute, value, name)
    return value


def check_attribute(signature: Signature, attribute: Attribute, value: Any, parameter: str) -> None:
    items = value if isinstance(value, list) else [value]
    for item in items if attribute.allowed else ():
        if item in attribute.allowed:  # type: ignore[operator]
            continue
        choices = ", ".join(getattr(choice, "name", repr(choice)) for choice in attribute.allowed or ())
        if "type" in attribute.kind:
            raise TypeError(
                f"Value passed to parameter '{parameter}' has DataType {item.name} "
                f"not in list of allowed values: {choices}"
            )
        raise ValueError(
            f"Attr '{parameter}' of '{signature.name}' Op passed string '{item}' not in: {choices}."
        )
    size = len(value) if isinstance(value, list) else value
    if attribute.minimum is not None and size < attribute.minimum:
        raise ValueError(
            f"'{parameter}' of '{signature.name}' Op is {size}, less than minimum {attribute.minimum}."
        )


def _complete(signature: Signature, attrs: dict[str, Any]) -> None:
    for name, attribute in signature.attrs.items():
        if name in attrs:
            continue
        # None is both "not given" and an unknown shape.
        if attribute.default is REQUIRED and attribute.kind != "shape":
            raise TypeError(f"No argument for attribute '{name}' of '{signature.name}' Op")
        attrs[name] = None if attribute.default is REQUIRED else attribute.default


def completed_attributes(
    signature: Signature, inputs: Sequence[Tensor], given: dict[str, Any]
) -> dict[str, Any]:
    """All the attributes of an op with these flat `inputs`. Raises ValueError if they do not fit."""
    try:
        attrs = {
            name: value if name[0] == "_" else _attribute(signature, name, value)
            for name, value in given.items()
        }
        if (count := sum(argument.count_in(attrs) for argument in signature.inputs)) != len(inputs):
            raise ValueError(f"{signature.name} takes {count} inputs, got {len(inputs)}")
        for argument, value in zip(signature.inputs, group_by_argument(signature.inputs, attrs, inputs)):
            _operand(signature, argument, value, attrs)
        _complete(signature, attrs)
    except KeyError as error:
        raise ValueError(f"Op {signature.name} needs the attr {error} for its list of inputs.") from None
    except TypeError as error:
        raise ValueError(str(error)) from None
    return attrs


def _operand(signature: Signature, argument: Argument, value: Any, attrs: dict[str, Any]) -> list[Tensor]:
    """Convert one input, and record in `attrs` the type and count that it fixes."""
    if argument.is_list:
        tensors = _list_operand(signature, argument, value, attrs)
    else:
        tensors = [_single_operand(signature, argument, value, attrs)]
    if argument.count_attr:
        check_attribute(signature, signature.attrs[argument.count_attr], len(tensors), argument.name)
        if attrs.setdefault(argument.count_attr, len(tensors)) != len(tensors):
            raise ValueError(
                f"List argument '{argument.name}' to '{signature.name}' Op with length {len(tensors)} "
                f"must match length {attrs[argument.count_attr]}."
            )
    if argument.type_attr and argument.type_attr not in attrs:
        found: Any = [tensor.dtype.base_dtype for tensor in tensors]
        if argument.count_attr or not argument.is_list:
            if not found:
                return tensors
            found = found[0]
        check_attribute(signature, signature.attrs[argument.type_attr], found, argument.name)
        attrs[argument.type_attr] = found
    if argument.is_ref and not all(tensor.dtype._is_ref_dtype for tensor in tensors):
        raise TypeError(
            f"'{signature.name}' Op requires that input '{argument.name}' be a mutable tensor "
            "(e.g.: a tf.Variable)"
        )
    return tensors


def _preferred(signature: Signature, argument: Argument) -> Any:
    default = signature.attrs[argument.type_attr].default if argument.type_attr else REQUIRED
    return None if default is REQUIRED or isinstance(default, list) else default


def _single_operand(signature: Signature, argument: Argument, value: Any, attrs: dict[str, Any]) -> Tensor:
    dtype = argument.dtype or attrs.get(argument.type_attr)
    try:
        preferred = _preferred(signature, argument)
        return convert_to_tensor(value, dtype, argument.name, preferred, as_ref=argument.is_ref)
    except TypeError as error:
        if dtype is None:
            raise
        raise TypeError(
            f"Expected {dtype.name} passed to parameter '{argument.name}' of op '{signature.name}', "
            f"got {value!r} of type '{type(value).__name__}' instead. Error: {error}"
        ) from None
    except ValueError:
        pass
    try:
        found = convert_to_tensor(value, as_ref=argument.is_ref).dtype
    except ValueError as error:
        raise ValueError(
            f"Tried to convert '{argument.name}' to a tensor and failed. Error: {error}"
        ) from None
    prefix = f"Input '{argument.name}' of '{signature.name}' Op has type {found.name} that does not match"
    source = next(other for other in signature.inputs if other.type_attr == argument.type_attr)
    if argument.dtype or source is argument:
        raise TypeError(f"{prefix} expected type of {dtype.name}.")  # type: ignore[union-attr]
    raise TypeError(f"{prefix} type {dtype.name} of argument '{source.name}'. Use tf.cast.")  # type: ignore[union-attr]


def _list_operand(
    signature: Signature, argument: Argument, values: Any, attrs: dict[str, Any]
) -> list[Tensor]:
    if not isinstance(values, (list, tuple)):
        raise TypeError(
            f"Expected list for '{argument.name}' argument to '{signature.name}' Op, not {values!r}."
        )
    if not argument.count_attr:
        return convert_n_to_tensor(values, name=argument.name, as_ref=argument.is_ref)
    dtype = argument.dtype or attrs.get(argument.type_attr)
    dtype = dtype or next((value.dtype.base_dtype for value in values if isinstance(value, Tensor)), None)
    try:
        preferred = _preferred(signature, argument)
        tensors = convert_n_to_tensor(values, dtype, argument.name, preferred, as_ref=argument.is_ref)
        if len({tensor.dtype.base_dtype for tensor in tensors}) <= 1:
            return tensors
    except (TypeError, ValueError):
        pass
    raise TypeError(
        f"Tensors in list passed to '{argument.name}' of '{signature.name}' Op have types "
        f"[{', '.join(map(_type_name, values))}] that don't all match."
    )


def _type_name(value: Any) -> str:
    try:
        return convert_to_tensor(value).dtype.base_dtype.name
    except (TypeError, ValueError):
        return "<NOT CONVERTIBLE TO TENSOR>"
