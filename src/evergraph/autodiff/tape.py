"""GradientTape: derivatives of what ran, or was built, while it listened."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any, Self

from evergraph import ops
from evergraph.autodiff.gradients import (
    UnconnectedGradients,
    source_tensor,
    taped_gradients,
    wants_zeros,
)
from evergraph.autodiff.jacobians import by_element, check_rows
from evergraph.autodiff.paths import is_differentiable, ops_between
from evergraph.autodiff.walk import ReverseWalk
from evergraph.graph import (
    Graph,
    Operation,
    Tensor,
    VariableLike,
    convert_to_tensor,
    convert_to_tensor_or_indexed_slices,
    get_default_graph,
    name_scope,
    nest,
)
from evergraph.graph.recording import ExecutedOperation, listening
from evergraph.ops.control_flow.primitives import zeros_for
from evergraph.ops.control_flow.tensor_array_gradients import separate_gradient_arrays

_walks = itertools.count()
# A loop or a branch takes in each outer tensor once, which may be before a tape inside it listens.
_CAPTURING = ("Enter", "Switch")


class _EagerRecord:
    """The ops that took a watched tensor or a result of one, in the order in which they ran."""

    def __init__(self) -> None:
        self.watched: set[Tensor] = set()
        self._steps: list[Operation] = []

    def add(self, op: Operation) -> None:
        if not self.watched.isdisjoint(op.inputs) and (
            outputs := list(filter(is_differentiable, op.outputs))
        ):
            self.watched.update(outputs)
            self._steps.append(op)

    def differentiate(self, targets: list[Tensor], sources: list[Tensor], weights: list[Any]) -> list[Any]:
        wanted, walk, seeds = self.watched.intersection(sources), ReverseWalk(), []
        for target, weight in zip(targets, weights):
            seed = ops.ones_like(target) if weight is None else weight
            seeds.append((target, convert_to_tensor_or_indexed_slices(seed, target.dtype)))
        graph: Any = get_default_graph()
        can_plan = graph.executes_eagerly and wanted.issuperset(sources)
        if can_plan and (found := graph.planned_gradients(self._steps, seeds, sources)) is not None:
            return found
        for target, seed in seeds:
            walk.sums.add(target, seed)
        with name_scope(f"gradients_{next(_walks)}"), separate_gradient_arrays():
            for op in reversed(self._steps_after(wanted)):
                walk.step(op)
                walk.sums.forget([tensor for tensor in op.outputs if tensor not in wanted])
        return [walk.sums.total(source) if source in wanted else None for source in sources]

    def _steps_after(self, sources: set[Tensor]) -> list[Operation]:
        reached, steps = set(sources), []
        for op in self._steps:
            if not reached.isdisjoint(op.inputs):
                reached.update(op.outputs)
                steps.append(op if reached.issuperset(op.inputs) else _skipping_others(op, reached))
        return steps


def _skipping_others(op: Operation, wanted: set[Tensor]) -> Operation:
    """`op` for one walk: other tapes hold it too, and may want other gradients."""
    # A user's rule may work on the results of ours, and expects them all.
    if type(op) is not ExecutedOperation or "_gradient_op_type" in op.attrs:
        return op
    step = ExecutedOperation(op.type, op.inputs, op.outputs, op.attrs, op.own_gradient)
    step.skip_input_indices = tuple([i for i, tensor in enumerate(op.inputs) if tensor not in wanted])
    return step


class _GraphRecord:
    """A graph keeps its ops, so it is enough to know when the tape listened."""

    def __init__(self, graph: Graph) -> None:
        self.watched: set[Tensor] = set()
        self._graph = graph
        self._switches: list[int] = []  # The graph's version at each start and stop.

    def switch(self) -> None:
        self._switches.append(self._graph.version)

    def _has(self, op: Operation) -> bool:
        return sum(version < op._id for version in self._switches) % 2 == 1

    def differentiate(self, targets: list[Tensor], sources: list[Tensor], weights: list[Any]) -> list[Any]:
        derived = set(filter(self._has, ops_between(sources, self.watched)))
        wanted = [source for source in sources if source in self.watched or source.op in derived]
        between = (op for op in ops_between(targets, wanted) if op.type not in _CAPTURING)
        unheard = [op.outputs[0] for op in between if not self._has(op)]
        found = dict(zip(wanted, taped_gradients(targets, wanted, weights, unheard, self.watched)))
        return [found.get(source) for source in sources]


class GradientTape:
    """Records, inside its `with` block, the ops on watched tensors and on trainable resource variables.

    It answers once, unless it is `persistent`.
    """

    def __init__(self, persistent: bool = False, watch_accessed_variables: bool = True) -> None:
        self._persistent = persistent
        self._watches_variables = watch_accessed_variables
        self._recording = False
        self._record: _EagerRecord | _GraphRecord | None = None
        self._variables: dict[Any, None] = {}

    def __enter__(self) -> Self:
        if self._recording:
            raise ValueError("Tape is already recording.")
        if self._record is None:
            self._graph, self._variables = get_default_graph(), {}
            self._record = _EagerRecord() if self._graph.executes_eagerly else _GraphRecord(self._graph)
        self._listen(True)
        return self

    def __exit__(self, *error: object) -> None:
        if self._recording:
            self._listen(False)

    def _listen(self, on: bool) -> None:
        others = tuple(recorder for recorder in listening.recorders if recorder is not self)
        listening.recorders, self._recording = (*others, self) if on else others, on
        if isinstance(self._record, _GraphRecord):
            self._record.switch()

    def note_operation(self, op: Operation) -> None:
        if isinstance(self._record, _EagerRecord):
            self._record.add(op)

    def note_variable(self, variable: Any) -> None:
        if self._watches_variables and variable not in self._variables and get_default_graph() is self._graph:
            self.watch(variable)

    def is_watching(self, tensors: list[Tensor]) -> bool:
        return self._record is not None and not self._record.watched.isdisjoint(tensors)

    def watch(self, tensor: Any) -> None:
        """Follow a tensor or a variable, or a nest of them, from now on."""
        if self._record is None:
            raise RuntimeError("GradientTape.watch must be called inside the tape's `with` block.")
        for item in nest.flatten(tensor):
            if not isinstance(item, Tensor | VariableLike):
                raise ValueError(f"Passed in object of type {type(item)}, expected tf.Tensor")
            self._record.watched.add(source_tensor(item))
            if hasattr(item, "handle"):
                self._variables[item] = None

    def watched_variables(self) -> tuple[Any, ...]:
        """The watched variables, in the order in which they were made."""
        return tuple(sorted(self._variables, key=lambda variable: variable._serial))

    @contextlib.contextmanager
    def stop_recording(self) -> Iterator[None]:
        """Leave out what happens inside."""
        if self._record is None:
            raise RuntimeError("Trying to stop recording a tape which is not recording.")
        if not self._recording:
            raise ValueError("Tape is not recording.")
        self._listen(False)
        try:
            yield
        finally:
            self._listen(True)

    def reset(self) -> None:
        """Forget all that was recorded and watched, and go on recording."""
        with self.stop_recording():
            self._record = None
            self.__enter__().__exit__()

    def gradient(
        self,
        target: Any,
        sources: Any,
        output_gradients: Any = None,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
    ) -> Any:
        """The derivative of the sum of `target` by each of `sources`, in their structure."""
        record = self._take_record()
        flat = self._sources(sources)
        targets = [convert_to_tensor(item) for item in nest.flatten(target)]
        weights = [None] * len(targets) if output_gradients is None else nest.flatten(output_gradients)
        if len(weights) != len(targets):
            raise ValueError(f"Passed {len(weights)} output_gradients for {len(targets)} targets")
        found = record.differentiate(targets, flat, weights)
        if wants_zeros(unconnected_gradients):
            found = [zeros_for(source) if grad is None else grad for source, grad in zip(flat, found)]
        return nest.pack_sequence_as(sources, found)

    def _take_record(self) -> _EagerRecord | _GraphRecord:
        record = self._record
        if record is None:
            raise RuntimeError(
                "GradientTape.gradient can only be called once on non-persistent tapes. "
                "To ask again, make it with tf.GradientTape(persistent=True)."
            )
        if not self._persistent:
            self.__exit__()
            self._record = None
        return record

    @staticmethod
    def _sources(sources: Any) -> list[Tensor]:
        flat = nest.flatten(sources)
        for source in flat:
            if not isinstance(source, Tensor | VariableLike):
                raise AttributeError(
                    f"'{type(source).__name__}' object has no attribute 'dtype': "
                    f"a source must be a tensor or a variable, not {source!r}."
                )
        return [source_tensor(source) for source in flat]

    def jacobian(
        self,
        target: Any,
        sources: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Any:
        """For each source, the derivative of each element of `target`: the two shapes, joined."""
        target, flat = convert_to_tensor(target), self._sources(sources)
        stacks = by_element(
            self._take_record().differentiate, target, flat, 0, wants_zeros(unconnected_gradients)
        )
        return nest.pack_sequence_as(sources, stacks)

    def batch_jacobian(
        self,
        target: Any,
        source: Any,
        unconnected_gradients: UnconnectedGradients | str = UnconnectedGradients.NONE,
        parallel_iterations: int | None = None,
        experimental_use_pfor: bool = True,
    ) -> Tensor | None:
        """The Jacobian of each row of `target` by the same row of `source`. Rows must not mix."""
        target = convert_to_tensor(target)
        check_rows(target, source, 2)
        return by_element(
            self._take_record().differentiate,
            target,
            self._sources(source),
            1,
            wants_zeros(unconnected_gradients),
        )[0]
