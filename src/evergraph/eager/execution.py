"""The graph that runs each op at once and keeps none, and the switch that makes it the default."""

from __future__ import annotations

import contextlib
import random
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from evergraph.eager import backward, devices, dispatch, kernels
from evergraph.eager.tensor import EagerTensor
from evergraph.graph import DType, FunctionGraph, Graph, Operation, Tensor, get_default_graph
from evergraph.graph.recording import ExecutedOperation, listening, report_operation
from evergraph.graph.scopes import set_process_graph
from evergraph.graph.signatures import signature_of
from evergraph.ops.core.values import Form
from evergraph.platform import process

_NO_BLOCK = contextlib.nullcontext()


class EagerGraph(Graph):
    """Ops have no names or order here, so the blocks that set those do nothing."""

    executes_eagerly = True
    times_seeded = 0
    _op_seeds: random.Random
    apply_known = staticmethod(dispatch.apply_known)
    planned_gradients = staticmethod(backward.planned_gradients)

    def make_op(
        self,
        op_type: str,
        inputs: Iterable[Tensor],
        dtypes: Iterable[DType] | None = None,
        name: str | None = None,
        attrs: dict[str, Any] | None = None,
    ) -> Operation:
        attrs = attrs or {}
        if op_type == "Const":
            value = EagerTensor(attrs["value"], Form.ARRAY, attrs["dtype"])
            if value.dims and (gpu := devices.asked_gpu()) and value.dtype.is_floating:
                value.moved_to(gpu)
            return ExecutedOperation(op_type, [], [value], attrs)
        operands = [self.adopt(tensor) for tensor in inputs]
        if dtypes is None and (signature := signature_of(op_type)):
            dtypes = signature.output_dtypes(attrs)
        outputs = kernels.run(op_type, operands, tuple(dtypes or ()), attrs)
        op = ExecutedOperation(op_type, [*operands], [*outputs], attrs)
        if listening.recorders:
            report_operation(op)
        return op

    def adopt(self, tensor: Tensor) -> EagerTensor:
        if not isinstance(tensor, EagerTensor):
            raise TypeError(
                f"An op outside of the function building code is being passed a Graph tensor: {tensor} has "
                "no value. Return it from the function or graph that made it."
            )
        return tensor

    def set_seed(self, seed: int | None) -> None:
        self.seed, self._op_seeds = seed, random.Random(seed)
        kernels.restart_streams()
        self.times_seeded += 1

    def next_op_seed(self) -> int:
        return self._op_seeds.randint(0, 2**31 - 1)

    def unique_name(self, name: str, mark_as_used: bool = True) -> str:
        prefix = self._current.prefix
        return f"{prefix}/{name}" if prefix else name

    def control_dependencies(self, control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
        symbolic = []  # Keras's placeholders and what is made of them are in a side graph.
        for item in control_inputs or ():
            if callable(item):
                item()
            elif isinstance(getattr(item, "graph", None), FunctionGraph):
                symbolic.append(item)
        return symbolic[0].graph.control_dependencies(symbolic) if symbolic else _NO_BLOCK

    def device(self, device_name_or_function: Any) -> Any:
        if callable(device_name_or_function):
            return _NO_BLOCK
        return devices.device_block(device_name_or_function)

    def colocate_with(self, op: Any, ignore_existing: bool = False) -> Any:
        return self.device(op.device) if devices.gpus() and hasattr(op, "device") else _NO_BLOCK


EAGER = EagerTensor.owning_graph = EagerGraph()


def enable_eager_execution(config: Any = None, device_policy: Any = None, execution_mode: Any = None) -> None:
    """From now on, in all threads, run ops at once unless a graph has been made the default."""
    if not (config is None or type(config).__name__ == "ConfigProto"):
        raise TypeError(f"config must be a tf.ConfigProto, but got {type(config)}")
    for label, choice, count in ("device_policy", device_policy, 4), ("execution_mode", execution_mode, 2):
        if choice is not None and choice not in range(count):
            raise ValueError(
                f"{label} must be one of None and the constants of tf.contrib.eager: got {choice!r}"
            )
    graph = get_default_graph()
    if graph is not EAGER and graph.version:
        raise ValueError(
            "tf.enable_eager_execution must be called at program startup: the default graph has ops already, "
            f"the first from {graph.get_operations()[0].origin}."
        )
    process.prepare()
    if config is not None:
        devices.EagerPlacement.config = config
        devices.gpus.cache_clear()
    set_process_graph(EAGER)


def disable_eager_execution() -> None:
    """Let ops build the default graph, as they do at the start."""
    set_process_graph(None)
