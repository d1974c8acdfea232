"""Running a part of a graph on torch tensors, with variables' values from the caller."""

from __future__ import annotations

import enum
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from evergraph.autodiff.paths import is_differentiable
from evergraph.graph import Operation, Tensor
from evergraph.ops.core import Cell, KernelContext, Memory
from evergraph.ops.core.binding import bind
from evergraph.ops.core.context import Store
from evergraph.ops.core.values import Form, convert
from evergraph.porting.draws import happens_once, replayed
from evergraph.runtime.backends.python.emit import Emitter
from evergraph.runtime.ir import structured
from evergraph.runtime.plan import prepare
from evergraph.runtime.program import FEED, Node, prune
from evergraph.runtime.rewrites import rewrite
from evergraph.runtime.rewrites.editing import become, fused


class Watcher(enum.Enum):
    """What follows a plan's kernels as they run."""

    NOTHING = enum.auto()
    AUTOGRAD = enum.auto()


def cell_of(variable: Operation, store: Store) -> Cell:
    return bind(variable, KernelContext(variable, store))([])[0]


def operations_behind(results: Sequence[Tensor], fed: Sequence[Tensor]) -> list[Operation]:
    return [node.op for node in prune(results, [], fed).nodes() if node.type != FEED]


class _Everywhere:
    # With one device for all ops, there is no choice between it and the CPU.
    gpus = ()

    def __init__(self, device: torch.device) -> None:
        self._device = device

    def device_for(self, node: Node, inputs_on_cpu: bool) -> torch.device:
        return self._device


class TorchPlan:
    """Takes a value for each of `fed`, and then for each of `variables`."""

    def __init__(
        self,
        fed: Sequence[Tensor],
        variables: Sequence[Operation],
        results: Sequence[Tensor],
        device: torch.device,
        watcher: Watcher,
    ) -> None:
        self._results, self._device, store = results, device, Store()
        self._cells = [cell_of(variable, store) for variable in variables]
        for cell in self._cells:
            cell.device = device
        program = prepare(results, [], fed)
        for node in program.nodes():
            if node.type != FEED and happens_once(node.op):
                kernel = bind(node, KernelContext(node.op, store, device))
                # Under a type of its own, no pass folds it into another kernel or reuses its results.
                node.type, node.memory, node.needs_context = "_Replayed", Memory.VIEW, True
                node.kernel = kernel._replace(function=functools.partial(replayed, kernel.function))
            elif (
                watcher is Watcher.AUTOGRAD
                and node.type == "StopGradient"
                and is_differentiable(node.op.inputs[0])
            ):
                become(node, fused("_Detach", torch.detach, node.inputs, node.outputs, allocates=False))
        if watcher is not Watcher.AUTOGRAD:
            rewrite(program)
        emitter = Emitter(store, _Everywhere(device))  # type: ignore[arg-type]
        self._compiled, self._forms = emitter.compile(structured(program), [Form.TENSOR] * len(fed))

    def __call__(self, values: Sequence[torch.Tensor]) -> tuple[torch.Tensor, ...]:
        """The results, which may share memory with anything."""
        count = len(values) - len(self._cells)
        for cell, value in zip(self._cells, values[count:]):
            cell.value = value
        with np.errstate(all="ignore"):
            results = self._compiled.function(*values[:count])
        return tuple(map(self._handed_out, results, self._forms, self._results))

    def _handed_out(self, result: Any, form: Form, tensor: Tensor) -> torch.Tensor:
        return convert(result, form, Form.TENSOR, tensor.dtype, self._device)
