"""TensorFlow's private methods that published programs call on graphs, ops and tensors."""

from __future__ import annotations

from typing import Any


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
    _name_stack = property(
        lambda self: self._current.prefix, lambda self, prefix: setattr(self._current, "prefix", prefix)
    )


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

    def _add_control_input(self: Any, op: Any) -> None:
        self.add_control_inputs([op])

    def _set_attr(self: Any, attr_name: str, attr_value: Any) -> None:
        from evergraph.graph.attribute_protos import read_attribute

        self.attrs[attr_name] = read_attribute(attr_value)

    def _clear_attr(self: Any, attr_name: str) -> None:
        self.attrs.pop(attr_name, None)


class TensorPrivates:
    _op = _alias("op")
    _dtype = _alias("dtype")
    _value_index = _alias("value_index")

    def _rank(self: Any) -> int | None:
        return self.rank

    def _shape_tuple(self: Any) -> tuple[int | None, ...] | None:
        return self.dims
