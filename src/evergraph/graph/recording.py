"""How ops and variables tell this thread's gradient tapes what they do."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any, Protocol

from evergraph.graph.operation import Operation
from evergraph.graph.origin import Origin, user_line
from evergraph.graph.tensor import Tensor


class Recorder(Protocol):
    def note_operation(self, op: Operation) -> None: ...

    def note_variable(self, variable: Any) -> None: ...

    def is_watching(self, tensors: list[Tensor]) -> bool: ...


class _Listening(threading.local):
    recorders: tuple[Recorder, ...] = ()


listening = _Listening()


class ExecutedOperation(Operation):
    """An op that has run already, in no graph. It holds what its gradient rule needs."""

    device = ""
    control_flow_context = None

    def __init__(
        self,
        op_type: str,
        inputs: list[Tensor],
        outputs: list[Tensor],
        attrs: dict[str, Any],
        own_gradient: Callable[..., Any] | None = None,
    ) -> None:
        self.type = self.name = op_type
        self.inputs, self.outputs, self.attrs = inputs, outputs, attrs
        self.own_gradient = own_gradient

    @property
    def origin(self) -> Origin:  # type: ignore[override]
        return user_line()


def report_operation(op: Operation) -> None:
    for recorder in listening.recorders:
        recorder.note_operation(op)


def report_read(variable: Any) -> None:
    for recorder in listening.recorders:
        recorder.note_variable(variable)


@contextlib.contextmanager
def reporting_to(*recorders: Recorder) -> Iterator[None]:
    """Let only `recorders` listen."""
    before, listening.recorders = listening.recorders, recorders
    try:
        yield
    finally:
        listening.recorders = before


def stop_recording() -> contextlib.AbstractContextManager[None]:
    """Hide a block from all tapes."""
    return reporting_to()


def should_record(tensors: list[Tensor]) -> bool:
    return any(recorder.is_watching(tensors) for recorder in listening.recorders)


def record_operation(
    op_type: str,
    output_tensors: list[Tensor],
    input_tensors: list[Tensor],
    backward_function: Callable[..., Any],
) -> None:
    """Tell the tapes of a step whose gradient is `backward_function(*output_grads)`."""

    def rule(op: Operation, *grads: Tensor) -> list[Any]:
        return list(backward_function(*grads))

    report_operation(ExecutedOperation(op_type, list(input_tensors), list(output_tensors), {}, rule))


class _VariablesRead(dict[Any, None]):
    def note_operation(self, op: Operation) -> None:
        pass

    def note_variable(self, variable: Any) -> None:
        self[variable] = None

    def is_watching(self, tensors: list[Tensor]) -> bool:
        return False


@contextlib.contextmanager
def variables_read() -> Iterator[dict[Any, None]]:
    """Collect, in order, the trainable resource variables that are read inside."""
    found = _VariablesRead()
    with reporting_to(*listening.recorders, found):
        yield found
