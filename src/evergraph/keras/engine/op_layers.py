"""The layers that stand for a program's plain ops, losses and metrics in a functional model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.errors import OpError
from evergraph.graph import Operation, Tensor, as_dims, dtypes, get_default_graph, init_scope, is_tensor, nest
from evergraph.graph.signatures import signature_of
from evergraph.graph.walks import reachable
from evergraph.keras.backend.function import function
from evergraph.keras.engine.base_layer import Layer
from evergraph.keras.engine.configuration import register
from evergraph.keras.engine.node import Node, follows_an_input
from evergraph.ops.control_flow.contexts import ENTERS

_PREFIX = "tf_op_layer_"


@register
class TensorFlowOpLayer(Layer):
    """One op between a model's layers. `constants` has its operands that come from no Input."""

    _casts_inputs = False

    def __init__(
        self,
        node_def: Any,
        name: str,
        constants: Mapping[Any, Any] | None = None,
        trainable: bool = True,
        dtype: Any = None,
    ) -> None:
        super().__init__(name=_PREFIX + name, trainable=trainable, dtype=dtype)
        # These load the protocol buffers.
        from google.protobuf import json_format
        from tensorboard.compat.proto.node_def_pb2 import NodeDef

        from evergraph.saving.importing.nodes import read_attributes

        self.node_def = json_format.ParseDict(node_def, NodeDef()) if isinstance(node_def, dict) else node_def
        self._self_attrs = {key: x for key, x in read_attributes(self.node_def).items() if key != "_class"}
        vars(self)["constants"] = {int(index): value for index, value in (constants or {}).items()}
        self.built = True

    @property
    def output_shape(self) -> Any:
        return [as_dims(x.shape) for x in self._node(0).outputs()]

    def call(self, inputs: Any) -> Any:
        fresh, attrs, op_type = iter(nest.flatten(inputs)), self._self_attrs, self.node_def.op
        if op_type in ENTERS:
            raise ValueError(f"A model cannot repeat the loop of {self.node_def.name}. Put it in a Lambda.")
        if (signature := signature_of(op_type)) is None:
            raise ValueError(f"The layer {self.name} has the op {op_type}, which TensorFlow 1.15 does not.")
        types = [dtype for argument in signature.inputs for dtype in argument.dtypes_in(attrs)]
        operands = [
            _operand(self.constants[index], dtype) if index in self.constants else next(fresh)
            for index, dtype in enumerate(types)
        ]
        name = self.node_def.name.rpartition("/")[2]
        outputs = get_default_graph().make_op(op_type, operands, None, name, dict(attrs)).outputs
        return outputs[0] if len(outputs) == 1 else list(outputs)

    def get_config(self) -> dict[str, Any]:
        from google.protobuf import json_format

        if live := [value for value in self.constants.values() if is_tensor(value)]:
            raise ValueError(f"{self.name} has no config, since it takes {live[0]}. Put the op into a layer.")
        return {
            "name": self.name.removeprefix(_PREFIX),
            "trainable": self.trainable,
            "dtype": self.dtype,
            "node_def": json_format.MessageToDict(self.node_def),
            "constants": {index: np.asarray(value).tolist() for index, value in self.constants.items()},
        }


def _operand(value: Any, dtype: dtypes.DType) -> Tensor:
    return value if is_tensor(value) else ops.constant(value, dtype.base_dtype)


def _value_now(tensor: Tensor) -> Any:
    """As 1.15 does, later calls of the model take this value. One that cannot be computed stays a tensor."""
    if tensor.op.control_flow_context is not None or not tensor.dtype.is_numpy_compatible:
        return tensor
    try:
        with init_scope():
            return function([], tensor)([])
    except (OpError, ValueError):
        return tensor


def _has_history(tensor: Any) -> bool:
    return hasattr(tensor, "_keras_history")


def give_history(values: Iterable[Any]) -> None:
    """Make a layer of each plain op between the Inputs and `values`."""

    def lacking(tensors: Iterable[Any]) -> list[Operation]:
        return [x.op for x in tensors if not _has_history(x) and follows_an_input(x)]

    for op in reachable(lacking(values), lambda op: lacking(op.inputs)):
        sources = [x for x in op.inputs if follows_an_input(x)]
        constants = {index: _value_now(x) for index, x in enumerate(op.inputs) if not follows_an_input(x)}
        layer = TensorFlowOpLayer(op.node_def, op.name, constants)
        layer._record(Node(layer, sources, list(op.outputs)))


def node_behind(tensor: Any) -> Node | None:
    """The call that made `tensor`, or None if it does not come from an Input."""
    if not _has_history(tensor):
        give_history([tensor])
    if not _has_history(tensor):
        return None
    layer, index, _ = tensor._keras_history
    return layer._inbound_nodes[index]


@register
class AddLoss(Layer):
    """Adds its input to the losses."""

    _casts_inputs = False

    def __init__(self, unconditional: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.unconditional = unconditional

    def call(self, inputs: Any) -> Any:
        self.add_loss(inputs, inputs=None if self.unconditional else inputs)
        return inputs


@register
class AddMetric(Layer):
    """Adds its input to the metrics."""

    _casts_inputs = False

    def __init__(self, aggregation: str | None = None, metric_name: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.aggregation, self.metric_name = aggregation, metric_name

    def call(self, inputs: Any) -> Any:
        self.add_metric(inputs, self.aggregation, self.metric_name)
        return inputs
