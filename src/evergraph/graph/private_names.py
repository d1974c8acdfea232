"""TensorFlow's private methods that published programs call on graphs, ops and tensors."""

from __future__ import annotations

from typing import Any

from evergraph.graph.devices import canonical_device, merge_devices
from evergraph.graph.operators import Operators


def _alias(name: str) -> Any:
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))


class _InContext:
    _control_flow_context = _alias("control_flow_context")

    def _get_control_flow_context(self: Any) -> Any:
        return self.control_flow_context

    def _set_control_flow_context(self: Any, context: Any) -> None:
        self.control_flow_context = context


class GraphPrivates(_InContext):
    _last_id = _version = _alias("version")
    _nodes_by_name = _alias("_operations")
    _seed = _alias("seed")
    _building_function = _alias("building_function")
    _container = property(lambda self: self.surroundings.container)
    # There is no C API beneath. The functions of `pywrap_tensorflow` that exist take the objects themselves.
    _c_graph = property(lambda self: self)
    _name_stack = property(
        lambda self: self._current.prefix, lambda self, prefix: setattr(self._current, "prefix", prefix)
    )

    def _apply_device_functions(self: Any, op: Any) -> None:
        """Tell `op` its device. Keras passes a stand-in, to learn the device of the open blocks."""
        device = getattr(op, "device", None) or ""
        for rule in self.surroundings.device_rules:
            device = merge_devices(rule, device) if isinstance(rule, str) else canonical_device(rule(op))
            op._set_device_from_string(device)


class OperationPrivates(_InContext):
    _graph = _alias("graph")
    _inputs = _alias("inputs")
    _outputs = _alias("outputs")
    _control_inputs = _alias("control_inputs")
    _node_def = _alias("node_def")
    _op_def = _alias("op_def")
    _update_input = _alias("update_input")
    _add_control_inputs = _alias("add_control_inputs")
    _remove_all_control_inputs = _alias("remove_control_inputs")
    _input_types = property(lambda self: [tensor.dtype for tensor in self.inputs])
    _control_outputs = property(
        lambda self: [op for op in self.graph.get_operations() if self in op.control_inputs]
    )

    def _set_device_from_string(self: Any, device_str: str) -> None:
        self.device = device_str

    def _add_control_input(self: Any, op: Any) -> None:
        self.add_control_inputs([op])

    def _set_attr(self: Any, attr_name: str, attr_value: Any) -> None:
        from evergraph.graph.attribute_protos import read_attribute

        self.attrs[attr_name] = read_attribute(attr_value)

    def _clear_attr(self: Any, attr_name: str) -> None:
        self.attrs.pop(attr_name, None)


class TensorKind:
    """TensorFlow's `_TensorLike`: the base of tensors, sparse tensors and slices, but not of variables."""


class TensorPrivates(TensorKind):
    _op = _alias("op")
    _dtype = _alias("dtype")
    _value_index = _alias("value_index")

    def _as_tf_output(self) -> Any:
        return self

    OVERLOADABLE_OPERATORS = {name for name, method in vars(Operators).items() if callable(method)} - {
        "_operand",
        "experimental_ref",
    } | {"__eq__", "__ne__"}

    def __nonzero__(self) -> bool:
        return bool(self)
