"""The module that `to_torch` returns."""

from __future__ import annotations

import contextlib
import copy
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import torch

from evergraph.autodiff.paths import is_differentiable
from evergraph.errors import MistakeWarning
from evergraph.graph import GraphKeys, Operation, Tensor, dtypes, nest
from evergraph.ops.core import PURE, Cell, Effect, effects_of, to_torch, torch_dtype
from evergraph.ops.core.gradient_rules import has_custom_gradient
from evergraph.porting.autograd import Call, EvergraphPlan, Tensors, device_of
from evergraph.porting.computation import Computation
from evergraph.porting.dropout import find_dropout
from evergraph.porting.exporting import exported
from evergraph.porting.frozen import frozen_weights as weights_among, is_statistic
from evergraph.porting.graph_copy import Change, GraphCopy
from evergraph.porting.obstacles import is_variable, obstacles, refuse
from evergraph.porting.plans import cell_of, operations_behind
from evergraph.session import Session


class _Model:
    """All of a module but its weights."""

    def __init__(self, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        self.inputs, self.outputs = inputs, outputs
        operations = operations_behind(outputs, inputs)
        strings = [tensor for tensor in (*inputs, *outputs) if tensor.dtype.base_dtype is dtypes.string]
        refuse([f"{tensor.name} is a string tensor" for tensor in strings] + obstacles(operations, PURE))
        self.variables = sorted(filter(is_variable, operations), key=lambda op: op._id)
        if any(map(has_custom_gradient, operations)):
            self.variables += self._read_by_gradients()
        self._dropout = find_dropout(operations)
        self._copy_graph()

    def _copy_graph(self) -> None:
        self.training = self._computation({})
        self.evaluation = self._computation(self._dropout) if self._dropout else self.training

    def __deepcopy__(self, memo: dict[int, Any]) -> _Model:
        # Plans hold the weights of their last call, and random streams, so each module has its own.
        twin = copy.copy(self)
        twin._copy_graph()
        return twin

    def _computation(self, changes: dict[Operation, Change]) -> Computation:
        graph = GraphCopy(self.outputs[0].graph, self.inputs, changes)
        results = [graph.adopt(tensor) for tensor in self.outputs]
        variables = [graph.adopt(variable.outputs[0]).op for variable in self.variables]
        return Computation(graph, [graph.adopt(tensor) for tensor in self.inputs], variables, results)

    def _read_by_gradients(self) -> list[Operation]:
        """The variables that only a custom gradient uses, such as the factor of a reversed one."""
        trial = self._computation({})
        sources = [*self.inputs, *(variable.outputs[0] for variable in self.variables)]
        wrt = [position for position, source in enumerate(sources) if is_differentiable(source)]
        for position, output in enumerate(self.outputs):
            # A module may never be differentiated. If it is, the error comes again then.
            with contextlib.suppress(Exception):
                if is_differentiable(output):
                    trial.differentiate([position], wrt)
        return [op for op in trial.graph.originals.values() if is_variable(op) and op not in self.variables]

    def check(self, values: Tensors) -> None:
        for tensor, value in zip(self.inputs, values):
            dims = tensor.dims
            if dims is not None and (
                len(dims) != value.ndim
                or any(size is not None and size != given for size, given in zip(dims, value.shape))
            ):
                raise ValueError(f"{tensor.name} has shape {tensor.shape}, but got {tuple(value.shape)}")
        declared = [(x.op.name, x.dtype) for x in self.inputs] + [
            (x.name, x.attrs["dtype"]) for x in self.variables
        ]
        for (name, dtype), value in zip(declared, values):
            if value.dtype is not torch_dtype(dtype):
                raise TypeError(f"{name} is {dtype.name}, and cannot be {value.dtype}.")


class GraphModule(torch.nn.Module):
    """Trainable variables are its parameters and the others its buffers, under their TensorFlow names."""

    def __init__(
        self,
        session: Session,
        inputs: Any,
        outputs: Any,
        frozen_weights: bool | Iterable[str | Tensor] = False,
    ) -> None:
        super().__init__()
        graph = session.graph
        given, wanted = (
            [graph.as_graph_element(each, allow_operation=False) for each in nest.flatten(side)]
            for side in (inputs, outputs)
        )
        constants = weights_among(graph, operations_behind(wanted, given), frozen_weights)
        # The module feeds those from its own weights.
        self._model, self._input_names = _Model([*given, *constants], wanted), [x.name for x in given]
        self._structure = nest.map_structure(lambda _: 0, outputs)
        self._has_warned = False
        trainable = {variable.op for variable in graph.get_collection(GraphKeys.TRAINABLE_VARIABLES)}
        # Two ops with one `shared_name` are one variable.
        cells = [cell_of(variable, session._store) for variable in self._model.variables]
        names: dict[Cell, str] = {}
        for variable, cell in zip(self._model.variables, cells):
            if cell not in names:
                names[cell] = self._add(variable.name, cell.read().cpu().clone(), variable in trainable)
        self._names = [
            self._add(
                x.op.name, to_torch(x.op.attrs["value"].copy()).to(torch_dtype(x.dtype)), not is_statistic(x)
            )
            for x in constants
        ] + [names[cell] for cell in cells]

    def _add(self, name: str, value: torch.Tensor, is_trainable: bool) -> str:
        name = name.replace(".", "_")
        while name in self._parameters or name in self._buffers:
            name += "_"
        # Not by `register_parameter`: a variable may be called `training`, like an attribute of the module.
        if is_trainable and (value.is_floating_point() or value.is_complex()):
            self._parameters[name] = torch.nn.Parameter(value)
        else:
            self._buffers[name] = value
        return name

    def forward(self, *values: Any) -> Any:
        """The outputs, in their structure, from one tensor or array for each input."""
        if torch.compiler.is_dynamo_compiling():
            return torch.compiler.disable(self._forward)(values)
        return self._forward(values)

    def _forward(self, values: Sequence[Any]) -> Any:
        model = self._model
        if len(values) != len(self._input_names):
            raise TypeError(f"Expected a value for each of {self._input_names}, got {len(values)}")
        held = (*self._parameters.items(), *self._buffers.items())
        state = {name: value for name, value in held if value is not None}
        weights = [state[name] for name in self._names]
        given = [_as_tensor(value, torch_dtype(tensor.dtype)) for value, tensor in zip(values, model.inputs)]
        device = device_of([*given[:1], *weights[:1]])
        tensors = [value.to(device) for value in (*given, *weights)]
        computation = model.training if self.training else model.evaluation
        if torch.compiler.is_exporting():
            model.check(tensors)
            results = exported(computation, tensors, device)
        else:
            call = Call(computation, {}, model.check)
            results = EvergraphPlan.apply(call, *tensors)
            if not self.training and not self._has_warned:
                self._warn_of_training(computation, call)
        return nest.pack_sequence_as(self._structure, list(results))

    def _warn_of_training(self, computation: Computation, call: Call) -> None:
        active = [op for op in call.draws if Effect.DRAWS in effects_of(op.type)]
        active += [
            op
            for op in computation.operations
            if op.attrs.get("is_training") and "dropout" not in op.attrs and not op.control_flow_context
        ]
        if active:
            self._has_warned = True
            listed = "".join(f"\n  {op.name} ({op.type}, {op.origin})" for op in active)
            warnings.warn(
                f"eval() turns off dropout, but these ops still draw random numbers or use the batch's "
                f"statistics:{listed}\nIf they should not, build the model for inference, or make its "
                "is_training placeholder an input.",
                MistakeWarning,
                stacklevel=2,
            )


def _as_tensor(value: Any, dtype: torch.dtype) -> torch.Tensor:
    return value.to(dtype) if isinstance(value, torch.Tensor) else torch.as_tensor(value, dtype=dtype)
