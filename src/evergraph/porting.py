"""`to_torch`: a part of a session's graph as a PyTorch module."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import torch

from evergraph.graph import Graph, GraphKeys, Operation, Tensor, dtypes, nest
from evergraph.ops.core import DEFINITIONS, UNDEFINED, Cell, KernelContext, Timing, torch_dtype
from evergraph.ops.core.binding import bind
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form, convert
from evergraph.runtime.emit import Emitter
from evergraph.runtime.program import CONTROL_FLOW, FEED, Node, prune
from evergraph.runtime.rewrites import OVERWRITING, rewrite
from evergraph.runtime.rewrites.editing import become, fused
from evergraph.runtime.session import Session

_HOLDERS = ("Variable", "VariableV2", "VarHandleOp")
# Ops with state that lasts only for one run, or that only read a variable.
_STATE_THAT_GOES_ALONG = ("TensorArray", "Stack", "ReadVariable", "ResourceGather", "VariableShape", "Assert")
_DRAWS = ("Random", "TruncatedNormal", "Multinomial", "CheckNumerics", "Print")


def _obstacle(node: Node) -> str | None:
    """Why a node cannot be part of a module, if it cannot."""
    op, signature = node.op, node.op.op_def
    if node.type in (FEED, "Const", *_HOLDERS, *CONTROL_FLOW) or node.type.startswith(_STATE_THAT_GOES_ALONG):
        return None
    if node.type == "Placeholder":
        return "is not among the inputs"
    if node.timing is Timing.WRITE:
        return "changes a variable"
    if node.timing is Timing.BLOCKING or "PyFunc" in node.type:
        return "waits for, or calls, something outside the graph"
    if (
        signature
        and signature.is_stateful
        and not (node.type.startswith(_DRAWS) and "Queue" not in node.type)
    ):
        return "keeps state in the session"
    if DEFINITIONS[node.type].gradient in (None, UNDEFINED):
        return None
    forms = bind(node, KernelContext(op, Store())).outputs
    if any(slot.dtype.is_floating and form is Form.ARRAY for slot, form in zip(node.outputs, forms)):
        return "is computed in NumPy, where PyTorch's gradients would be lost"
    return None


def _check(inputs: Sequence[Tensor], outputs: Sequence[Tensor], nodes: Sequence[Node]) -> None:
    problems = [
        f"{t.name} is a string tensor" for t in (*inputs, *outputs) if t.dtype.base_dtype is dtypes.string
    ]
    problems += [
        f"{node.op.name} ({node.type}, {node.op.origin}) {why}" for node in nodes if (why := _obstacle(node))
    ]
    if problems:
        raise ValueError(
            "These cannot go into a PyTorch module:\n  " + "\n  ".join(problems) + "\n"
            "Choose inputs after them or outputs before them, or build the model for inference."
        )


def _cell(holder: Operation, store: Store) -> Cell:
    return bind(holder, KernelContext(holder, store))([])[0]


class _Everywhere:
    def __init__(self, device: torch.device) -> None:
        self._device = device

    def device_for(self, node: Node, inputs_on_cpu: bool) -> torch.device:
        return self._device


def _kept(tensor: torch.Tensor) -> torch.Tensor:
    # Kernels reuse their temporaries, which would spoil what autograd saves of them.
    return tensor if isinstance(tensor, torch.nn.Parameter) else tensor.detach().clone()


class GraphModule(torch.nn.Module):
    """Trainable variables are its parameters and the others its buffers, under their TensorFlow names."""

    def __init__(self, session: Session, inputs: Any, outputs: Any) -> None:
        super().__init__()
        graph: Graph = session.graph
        self._inputs = [graph.as_graph_element(each, allow_operation=False) for each in nest.flatten(inputs)]
        self._outputs = [
            graph.as_graph_element(each, allow_operation=False) for each in nest.flatten(outputs)
        ]
        self._structure = nest.map_structure(lambda _: 0, outputs)
        nodes = prune(self._outputs, [], self._inputs).nodes()
        _check(self._inputs, self._outputs, nodes)
        self._holders = {node.op.name.replace(".", "_"): node.op for node in nodes if node.type in _HOLDERS}
        self._store = Store()
        self._plans: dict[torch.device, tuple[Any, list[Form]]] = {}
        trainable = {variable.op for variable in graph.get_collection(GraphKeys.TRAINABLE_VARIABLES)}
        for name, holder in sorted(self._holders.items(), key=lambda item: item[1]._id):
            value = _cell(holder, session._store).read().cpu().clone()
            # A variable may be called `training` or `bias`, like an attribute of the module.
            if holder in trainable and value.is_floating_point():
                self._parameters[name] = torch.nn.Parameter(value)
            else:
                self._buffers[name] = value

    def _plan(self, device: torch.device) -> tuple[Any, list[Form]]:
        if device not in self._plans:
            program = prune(self._outputs, [], self._inputs)
            for node in program.nodes():
                if node.type == "StopGradient" and node.outputs[0].dtype.is_floating:
                    become(node, fused("_Detach", torch.detach, node.inputs, node.outputs, allocates=False))
            rewrite(program, without=OVERWRITING)
            emitter = Emitter(self._store, _Everywhere(device))  # type: ignore[arg-type]
            self._plans[device] = emitter.compile(program, [Form.TENSOR] * len(self._inputs))
        return self._plans[device]

    def forward(self, *values: Any) -> Any:
        """The outputs, in their structure, from one tensor or array for each input."""
        if len(values) != len(self._inputs):
            raise TypeError(
                f"Expected a value for each of {[t.name for t in self._inputs]}, got {len(values)}"
            )
        state = self._parameters | self._buffers
        given = [torch.as_tensor(value, dtype=torch_dtype(t.dtype)) for value, t in zip(values, self._inputs)]
        device = next((tensor.device for tensor in (*state.values(), *given)), torch.device("cpu"))
        for tensor, value in zip(self._inputs, given):
            if not tensor.shape.is_compatible_with(list(value.shape)):
                raise ValueError(f"{tensor.name} has shape {tensor.shape}, but got {tuple(value.shape)}")
        for name, holder in self._holders.items():
            _cell(holder, self._store).value = state[name]
        compiled, forms = self._plan(device)
        with torch.autograd.graph.saved_tensors_hooks(_kept, lambda tensor: tensor):
            results = compiled.function(*(value.to(device) for value in given))
        tensors = [
            result if form is Form.TENSOR else convert(result.copy(), form, Form.TENSOR, tensor.dtype, device)
            for result, form, tensor in zip(results, forms, self._outputs)
        ]
        return nest.pack_sequence_as(self._structure, tensors)

    def __deepcopy__(self, memo: dict[int, Any]) -> GraphModule:
        """A module with its own parameters, on the same graph."""
        twin: Any = GraphModule.__new__(GraphModule)
        graph_parts = ("_inputs", "_outputs", "_holders", "_store", "_plans")
        twin.__dict__.update(
            copy.deepcopy({k: v for k, v in vars(self).items() if k not in graph_parts}, memo)
        )
        twin.__dict__.update(_inputs=self._inputs, _outputs=self._outputs, _holders=self._holders)
        twin._store, twin._plans = Store(), {}
        return twin
