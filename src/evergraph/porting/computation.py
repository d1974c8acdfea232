"""Some tensors as a function of others, and the gradient of that as another such function."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import NamedTuple

import torch

from evergraph.autodiff import gradients
from evergraph.graph import Operation, Tensor, convert_to_tensor
from evergraph.graph.recording import reporting_to
from evergraph.ops.core import Effect
from evergraph.porting.graph_copy import GraphCopy
from evergraph.porting.obstacles import is_variable, obstacles, refuse
from evergraph.porting.plans import TorchPlan, Watcher, operations_behind


class Gradient(NamedTuple):
    """Its computation takes the results' gradients, and then all that the original takes."""

    computation: Computation
    reached: list[int]  # For each of its results, the position of the value that it is the gradient of.


class Computation:
    """Takes a value for each of `fed`, and then for each of `variables`."""

    def __init__(
        self,
        graph: GraphCopy,
        fed: Sequence[Tensor],
        variables: Sequence[Operation],
        results: Sequence[Tensor],
        order: int = 0,
    ) -> None:
        self.graph, self.fed, self.variables, self.results, self.order = graph, fed, variables, results, order
        self._plans: dict[tuple[torch.device, Watcher], TorchPlan] = {}
        self._gradients: dict[tuple[tuple[int, ...], ...], Gradient | LookupError | TypeError] = {}

    @functools.cached_property
    def operations(self) -> list[Operation]:
        return operations_behind(self.results, self.fed)

    @functools.cached_property
    def reverses_loop(self) -> bool:
        return any(op.type == "StackPopV2" for op in self.operations)

    @property
    def is_gradient(self) -> bool:
        return self.order > 0 or self.reverses_loop

    def plan(self, device: torch.device, watcher: Watcher = Watcher.NOTHING) -> TorchPlan:
        if (device, watcher) not in self._plans:
            self._plans[device, watcher] = TorchPlan(self.fed, self.variables, self.results, device, watcher)
        return self._plans[device, watcher]

    def gradient(self, of: tuple[int, ...], wrt: tuple[int, ...]) -> Gradient:
        """What `tf.gradients` gives, for the results and the values at these positions."""
        with self.graph._lock:
            if (of, wrt) not in self._gradients:
                try:
                    self._gradients[of, wrt] = self._checked(self.differentiate(of, wrt))
                except (LookupError, TypeError) as error:  # Each attempt would add its ops again.
                    self._gradients[of, wrt] = error
        if isinstance(found := self._gradients[of, wrt], Exception):
            raise found.with_traceback(None)
        return found

    def differentiate(self, of: Sequence[int], wrt: Sequence[int]) -> Gradient:
        if self.order and self.reverses_loop:
            # `tf.gradients` does not see the values that reach a reversed loop on stacks, and may not raise.
            raise TypeError(
                "Second-order gradient for while loops not supported together with custom gradients. "
                "Unroll the loop, for example with static_rnn in place of dynamic_rnn."
            )
        sources = [*self.fed, *(variable.outputs[0] for variable in self.variables)]
        targets = [self.results[position] for position in of]
        with self.graph.as_default(), reporting_to():
            seeds = [self.graph.add_input(target.dtype, target.dims) for target in targets]
            found = gradients(targets, [sources[position] for position in wrt], seeds)
            dense = {
                position: self.graph.adopt(convert_to_tensor(grad))
                for position, grad in zip(wrt, found)
                if grad is not None
            }
        results = list(dense.values())
        computation = Computation(self.graph, [*seeds, *self.fed], self.variables, results, self.order + 1)
        return Gradient(computation, list(dense))

    def _checked(self, gradient: Gradient) -> Gradient:
        operations, known = gradient.computation.operations, set(self.variables)
        strangers = [op for op in operations if is_variable(op) and op not in known]
        refuse(
            obstacles(operations, allowed=Effect.CALLS)
            + [f"{op.name} is a variable that only this gradient reads" for op in strangers]
        )
        return gradient
