"""Making several of a queue runner's examples in one turn.

An enqueue op mostly takes one record from a reader or a queue, and computes an example from it. A burst takes
the records that are ready and that the queue has room for, and computes them together, as a dataset's `map`
does. So it waits for nothing, and reads no further, than single runs would.
"""

from __future__ import annotations

import contextlib
import threading
from collections import deque
from typing import Any

from evergraph import errors
from evergraph.data.datasets.stages.calling import compile_call, is_random, is_seeded
from evergraph.data.datasets.stages.mapping import parallelism
from evergraph.data.datasets.stages.pipeline import AUTOTUNE, Element, Item, invalid, owned
from evergraph.data.datasets.stages.vectorizing import Subgraph, Vectorized
from evergraph.graph import Operation, dtypes
from evergraph.ops.core import Effect, KernelContext
from evergraph.ops.core.definition import DEFINITIONS, effects_of
from evergraph.ops.core.known import KERNEL_FAILURES
from evergraph.ops.queues.queue_ops import check_shapes
from evergraph.runtime.session import BaseSession

_SOURCES = ("QueueDequeueV2", "ReaderReadV2")
_HARMLESS = Effect.READS | Effect.DRAWS | Effect.CHECKS
# These give the same floating-point bits for a group of any size.
_EXACT = """Identity Reshape Transpose Slice StridedSlice GatherV2 Pack Unpack ConcatV2 ExpandDims Squeeze
    Shape Cast Add AddV2 Sub Mul ParseSingleExample DecodeCSV"""
# A short job ends before building the burst's plan pays.
_SINGLE_RUNS = 64
_FEWEST, _MOST, _MOST_BYTES = 4, 128, 1 << 21
# How late a thread without a turn notices that it is to stop.
_POLL_SECS = 0.05


def _split(enqueue: Operation) -> tuple[Operation, Subgraph] | None:
    """The one op that gives the records, and the ops from there to the example, if they change nothing."""
    sources, body = set(), set()
    pending = [tensor.op for tensor in enqueue.inputs[1:]]
    while pending:
        op = pending.pop()
        if op.type in _SOURCES:
            sources.add(op)
        elif op not in body:
            has_state = any(t.dtype is dtypes.resource or t.dtype._is_ref_dtype for t in op.outputs)
            if has_state or effects_of(op.type) & ~_HARMLESS or is_seeded(op):
                return None
            body.add(op)
            pending += [*(tensor.op for tensor in op.inputs), *op.control_inputs]
    if len(sources) != 1:
        return None
    (source,) = sources
    handles = [tensor.op for tensor in (enqueue.inputs[0], *source.inputs)]
    if (
        any(op.control_inputs for op in (enqueue, source, *handles))
        or any(op.inputs or effects_of(op.type) != Effect.HOLDS for op in handles)
        or any(source in op.control_inputs for op in body)
    ):
        return None
    operations = sorted(body, key=lambda op: op._id)
    return source, Subgraph([*source.outputs], [*enqueue.inputs[1:]], operations)


def _would_show_sizes(body: Subgraph, threads: int) -> bool:
    """Whether examples that repeat from job to job could depend on the bursts' sizes, which do not."""
    if threads > 1 or any(map(is_random, body.operations)):
        return False
    return any(
        op.type not in _EXACT.split() and any(t.dtype.is_floating for t in op.inputs)
        for op in body.operations
    )


class _Bursts:
    """The work of one enqueue op in one session, shared by its threads."""

    def __init__(
        self, sess: BaseSession, enqueue: Operation, source: Operation, body: Subgraph, together: Vectorized
    ) -> None:
        store = sess._store
        self._enqueue, self._source, self._together = enqueue, source, together
        self._putting, self._taking = KernelContext(enqueue, store), KernelContext(source, store)
        self._put_one = compile_call(store, body.inputs, [], [enqueue])
        self._single = compile_call(store, body.inputs, body.outputs)
        self._queue, self._giver, *self._work = compile_call(store, [], [enqueue.inputs[0], *source.inputs])(
            ()
        )
        # Threads gain only where they decode or read files. Otherwise they just pass the GIL around.
        is_parallel = any(
            DEFINITIONS[op.type].releases_gil or Effect.READS in effects_of(op.type) for op in body.operations
        )
        self._most_turns = parallelism(AUTOTUNE) if is_parallel else 1
        self._turns = self._claimed = 0
        self._turn_ended = threading.Condition()
        self._most = _FEWEST
        # Records, and errors of reading, that are taken and not yet used. They outlast a thread that fails.
        self._left: deque[Item] = deque()

    @property
    def is_useful(self) -> bool:
        return bool(self._left) or not self._together.has_given_up

    def take_turn(self, sess: BaseSession) -> None:
        with self._turn_ended:
            room = self._queue.capacity - self._queue.size - self._claimed
            if self._turns >= self._most_turns or (self._turns and room < _FEWEST):
                self._turn_ended.wait(_POLL_SECS)
                return
            # As after single runs, one example more than fits waits at a full queue.
            count = int(min(max(room, 0) + 1, self._most))
            self._turns += 1
            self._claimed += count
        try:
            self._burst(sess, count)
        finally:
            with self._turn_ended:
                self._turns -= 1
                self._claimed -= count
                self._turn_ended.notify()

    def _burst(self, sess: BaseSession, count: int) -> None:
        items: list[Item] = []
        with contextlib.suppress(IndexError):
            while len(items) < count:
                items.append(self._left.popleft())
        if count < _FEWEST and not items:
            sess.run(self._enqueue)
            return
        items = items or self._records(sess, count)
        if len(items) >= _FEWEST and (examples := self._examples(items)):
            self._queue.put(examples, self._putting).wait()
            return
        for position, item in enumerate(items):
            try:
                if isinstance(item, errors.OpError):
                    raise item
                self._put_one(item)
            except Exception:
                self._left.extendleft(reversed(items[position + 1 :]))
                raise

    def _records(self, sess: BaseSession, count: int) -> list[Item]:
        """Wait for one record, and add those that are ready."""
        items: list[Item] = [tuple(sess.run(self._source.outputs))]
        try:
            while len(items) < count and (record := self._giver.take_if_ready(*self._work, self._taking)):
                items.append(record)
        except KERNEL_FAILURES as error:
            items.append(error if isinstance(error, errors.OpError) else invalid(str(error)))
        return items

    def _examples(self, items: list[Item]) -> list[Element] | None:
        """None where single runs must find out what is wrong."""
        single: Any = self._single
        if (columns := self._together(items, (), single)) is None:
            return None
        try:
            check_shapes(self._queue, [column.shape[1:] for column in columns])
        except errors.InvalidArgumentError:
            return None
        size = sum(column.nbytes for column in columns) // len(items)
        self._most = min(max(_MOST_BYTES // (size + 1), _FEWEST), _MOST)
        # A view that waits in a shuffling queue would keep its whole group in memory.
        return [owned(row) for row in zip(*columns)]


class Filler:
    """Runs one enqueue op in one session: singly at first, and then in bursts if the op allows it."""

    def __init__(self, enqueue: Operation, threads: int) -> None:
        self._enqueue, self._threads = enqueue, threads
        self._runs = 0
        self._lock = threading.Lock()
        self._bursts: _Bursts | None = None

    def __call__(self, sess: BaseSession) -> None:
        if self._bursts is not None and self._bursts.is_useful:
            self._bursts.take_turn(sess)
            return
        sess.run(self._enqueue)
        with self._lock:
            self._runs += 1
            if self._runs == _SINGLE_RUNS:
                self._bursts = self._planned(sess)

    def _planned(self, sess: BaseSession) -> _Bursts | None:
        if (parts := _split(self._enqueue)) is None or _would_show_sizes(parts[1], self._threads):
            return None
        together = Vectorized.build(parts[1], sess._store)
        return None if together is None else _Bursts(sess, self._enqueue, *parts, together)


def run_enqueue(sess: Any, op: Any, threads: int) -> None:
    """Run `op` once or, with the same outcome, several times. Its runner has so many `threads`."""
    # A subclass may watch each run, and a timeout is for each run.
    is_plain = isinstance(sess, BaseSession) and type(sess).run is BaseSession.run and not sess.sess_str
    if (
        not is_plain
        or sess._closed
        or sess._placement.timeout_ms
        or getattr(op, "type", "") != "QueueEnqueueV2"
    ):
        sess.run(op)
    else:
        sess._store.get((Filler, op), lambda: Filler(op, threads))(sess)
