"""Remote calls at run time: what is sent for some ops, and the stand-in for a handle."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evergraph import errors
from evergraph.distribute.servers import operations, wire
from evergraph.distribute.servers.peer import Peer, raise_failure
from evergraph.formats.protos.server_pb2 import Script
from evergraph.graph import DType, Operation
from evergraph.ops.core import Cell, Value
from evergraph.ops.core.values import Form, convert, natural_form


class RemoteHandle:
    """State on another task. Ops that the planner traces to it become calls; others can only read it."""

    def __init__(self, op: Operation, peer: Peer) -> None:
        self.op, self.peer, self.name = op, peer, op.name
        self.is_variable = operations.kind_made_by(op.type) is Cell

    def read_call(self, blamed: Operation) -> Call:
        dtype = self.op.attrs["dtype"]
        return Call("ReadVariableOp", blamed, {"dtype": dtype}, [self], [], [dtype])

    def read(self) -> Value:
        if not self.is_variable:
            return np.array(
                [self.op.attrs["container"].encode(), self.op.attrs["shared_name"].encode()], object
            )
        dtype = self.op.attrs["dtype"]
        (array,) = Batch([self.read_call(self.op)]).start([], in_background=False)()
        return convert(array, Form.ARRAY, natural_form(dtype), dtype)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise errors.UnimplementedError.of(
            f"'{self.name}' is on the task at {self.peer.address}. Inside a function, or behind a handle "
            "that is chosen while the graph runs, it can only be read whole. Use it directly in the graph."
        )


@dataclass(eq=False)
class Call:
    """One op that runs on a server. The types are those of the values that travel."""

    type: str
    op: Operation
    attrs: dict[str, Any]
    handles: list[RemoteHandle]
    input_types: list[DType]
    output_types: list[DType]

    @property
    def peer(self) -> Peer:
        return self.handles[0].peer


class Batch:
    """Calls that go to one server in one message, and run there in order."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls, self._peer = calls, calls[0].peer
        self.input_types = [dtype for call in calls for dtype in call.input_types]
        self._output_types = [dtype for call in calls for dtype in call.output_types]
        makers = dict.fromkeys(handle.op for call in calls for handle in call.handles)
        self._script = Script(
            resources=[operations.describe(op.type, op.name, op.attrs) for op in makers],
            steps=[
                operations.describe(call.type, "", call.attrs, [handle.name for handle in call.handles])
                for call in calls
            ],
        ).SerializeToString(deterministic=True)

    def start(self, values: Sequence[Any], in_background: bool) -> Callable[[], list[np.ndarray]]:
        limit = self._peer.settings.max_message_bytes
        allowance = wire.Allowance(limit)
        pieces = [piece for pair in zip(values, self.input_types) for piece in wire.pack(*pair, allowance)]
        wait = self._peer.start(self._script, b"".join(pieces), in_background)

        def results() -> list[np.ndarray]:
            reply = wait()
            raise_failure(reply, self._calls[reply.failed_step].op)
            return wire.unpack(reply.values, self._output_types, wire.Allowance(limit))

        return results


def exchange(batches: Sequence[Batch], values: Sequence[Any]) -> list[np.ndarray]:
    """Run batches for different servers at the same time."""
    waits: list[Callable[[], list[np.ndarray]]] = []
    given = iter(values)
    for batch in batches:
        # A call in the background costs a thread switch, so the first runs in this thread.
        waits.append(batch.start([next(given) for _ in batch.input_types], in_background=bool(waits)))
    return [array for wait in waits for array in wait()]
