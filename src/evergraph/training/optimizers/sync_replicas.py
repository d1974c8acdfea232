"""SyncReplicasOptimizer: one update from the mean gradient of several workers."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from typing import Any

from evergraph import ops
from evergraph.data.queue_runner import QueueRunner
from evergraph.graph import (
    GraphKeys,
    IndexedSlices,
    Operation,
    Tensor,
    colocate_with,
    control_dependencies,
    device,
    name_scope,
)
from evergraph.ops.queues.accumulators import ConditionalAccumulator, SparseConditionalAccumulator
from evergraph.ops.queues.queue_classes import FIFOQueue
from evergraph.training.hooks.base import SessionRunHook
from evergraph.training.optimizers.base import Optimizer
from evergraph.variables import Variable, global_variables, report_uninitialized_variables


class _NeverJoins:
    """A coordinator that stops threads and takes their errors, but does not wait for them."""

    def __init__(self, coord: Any) -> None:
        self._coord = coord

    def register_thread(self, thread: threading.Thread) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(self._coord, name)


class _ChiefRunner(QueueRunner):
    """When training ends it is waiting for gradients that never come, so only closing the session ends it."""

    def create_threads(
        self, sess: Any, coord: Any = None, daemon: bool = False, start: bool = False
    ) -> list[threading.Thread]:
        return super().create_threads(sess, coord and _NeverJoins(coord), daemon, start)


class SyncReplicasOptimizer(Optimizer):
    """Has `opt` apply the mean of `replicas_to_aggregate` gradients. Those from an earlier step are dropped.

    A worker's step hands in its gradients and waits for a token. A thread on the chief applies each
    mean and then gives out the tokens; `make_session_run_hook` starts it.
    """

    def __init__(
        self,
        opt: Optimizer,
        replicas_to_aggregate: int,
        total_num_replicas: int | None = None,
        variable_averages: Any = None,
        variables_to_average: Any = None,
        use_locking: bool = False,
        name: str = "sync_replicas",
    ) -> None:
        super().__init__(use_locking, name)
        self._opt = opt
        self._replicas_to_aggregate = replicas_to_aggregate
        self._total_num_replicas = replicas_to_aggregate if total_num_replicas is None else total_num_replicas
        self._tokens_per_step = max(self._total_num_replicas, replicas_to_aggregate)
        self._variable_averages = variable_averages
        self._variables_to_average = variables_to_average
        self._gradients_applied = False

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.compute_gradients(*args, **kwargs)

    def get_slot(self, *args: Any, **kwargs: Any) -> Any:
        return self._opt.get_slot(*args, **kwargs)

    def get_slot_names(self, *args: Any, **kwargs: Any) -> list[str]:
        return self._opt.get_slot_names(*args, **kwargs)

    def variables(self) -> list[Any]:
        return self._opt.variables()

    def apply_gradients(
        self, grads_and_vars: Iterable[tuple[Any, Any]], global_step: Any = None, name: str | None = None
    ) -> Any:
        """A worker's step, which ends when the chief has applied enough gradients."""
        pairs = list(grads_and_vars)
        if not pairs:
            raise ValueError("Must supply at least one variable")
        if global_step is None:
            raise ValueError("Global step is required to check staleness")
        self._global_step = global_step
        # The device rule in force puts a NoOp on the worker, where this variable must be too.
        with colocate_with(ops.no_op()):
            self._local_step = Variable(
                0,
                False,
                [GraphKeys.LOCAL_VARIABLES],
                dtype=global_step.dtype.base_dtype,
                name="sync_rep_local_step",
            )
        self.local_step_init_op = ops.assign(self._local_step, global_step)
        self.ready_for_local_init_op = report_uninitialized_variables(global_variables())

        accumulators, handed_in, means = [], [], []
        with name_scope(None, self._name):
            for grad, variable in pairs:
                mean = None
                if grad is not None:
                    with device(variable.device):
                        accumulator, hand_in, mean = self._accumulate(grad, variable)
                    accumulators.append(accumulator)
                    handed_in.append(hand_in)
                means.append((mean, variable))

        with device(global_step.device), name_scope(""):
            update = self._opt.apply_gradients(means, global_step)
            self._tokens = FIFOQueue(
                -1, global_step.dtype.base_dtype, (), name="sync_token_q", shared_name="sync_token_q"
            )
            with control_dependencies(handed_in):
                token = self._tokens.dequeue()
            step = ops.assign(self._local_step, token)
            self._chief_queue_runner = self._chief_runner(update)
        with name_scope(self._name + "/"):
            restarts = [each.set_global_step(global_step, name="SetGlobalStep") for each in accumulators]
            self.chief_init_op = ops.group(self.local_step_init_op, *restarts)
        self._gradients_applied = True
        return step

    def _accumulate(self, grad: Any, variable: Any) -> tuple[Any, Operation, Any]:
        """The variable's accumulator, the op that adds `grad` to it, and the mean."""
        shared_name, needed = variable.name + "/grad_accum", self._replicas_to_aggregate
        if isinstance(grad, IndexedSlices):
            rows = SparseConditionalAccumulator(grad.dtype, None, shared_name)
            hand_in = rows.apply_indexed_slices_grad(grad, self._local_step)
            return rows, hand_in, rows.take_indexed_slices_grad(needed)
        if not isinstance(grad, Tensor):
            raise ValueError(f"Unknown grad type! {variable.name} has {grad!r}.")
        whole = ConditionalAccumulator(grad.dtype.base_dtype, variable.shape, shared_name)
        return whole, whole.apply_grad(grad, self._local_step), whole.take_grad(needed)

    def _chief_runner(self, update: Operation) -> QueueRunner:
        # A runner closes its queue when it stops, and the tokens must outlast the chief's session.
        unused = FIFOQueue(1, self._tokens.dtypes, (), name="dummy_queue")
        with control_dependencies([update]):
            release = self._give_tokens(self._tokens_per_step)
        if self._variable_averages is not None:
            with control_dependencies([release]):
                release = self._variable_averages.apply(self._variables_to_average)
        return _ChiefRunner(unused, [release])

    def _give_tokens(self, count: int) -> Operation:
        """A token is the step for which its taker's next gradients count."""
        return self._tokens.enqueue_many([ops.fill([count], self._global_step.read_value())])

    def get_chief_queue_runner(self) -> QueueRunner:
        if not self._gradients_applied:
            raise ValueError("Should be called after apply_gradients().")
        return self._chief_queue_runner

    def get_init_tokens_op(self, num_tokens: int = -1) -> Operation:
        """An op that gives out the first tokens; by default `replicas_to_aggregate` of them."""
        if not self._gradients_applied:
            raise ValueError("get_init_tokens_op() should be called after apply_gradients().")
        needed = self._replicas_to_aggregate - self._total_num_replicas
        if num_tokens == -1:
            num_tokens = self._replicas_to_aggregate
        elif num_tokens < needed:
            raise ValueError(
                f"Too few tokens to finish the first step: {num_tokens} (given) vs {needed} (needed)"
            )
        if num_tokens <= 0:
            return ops.no_op(name="no_init_tokens")
        with device(self._global_step.device), name_scope(""):
            return self._give_tokens(num_tokens)

    def make_session_run_hook(self, is_chief: bool, num_tokens: int = -1) -> SessionRunHook:
        """The hook that every worker's monitored session needs. `num_tokens=0` keeps them in strict step."""
        return _SyncReplicasHook(self, is_chief, num_tokens)


class _SyncReplicasHook(SessionRunHook):
    def __init__(self, optimizer: SyncReplicasOptimizer, is_chief: bool, num_tokens: int) -> None:
        self._optimizer, self._is_chief, self._num_tokens = optimizer, is_chief, num_tokens

    def begin(self) -> None:
        optimizer = self._optimizer
        if not optimizer._gradients_applied:
            raise ValueError("SyncReplicasOptimizer.apply_gradient should be called before using the hook.")
        if self._is_chief:
            self._first_tokens = optimizer.get_init_tokens_op(self._num_tokens)
            self._last_tokens = optimizer.get_init_tokens_op(optimizer._tokens_per_step)

    def after_create_session(self, session: Any, coord: Any) -> None:
        optimizer = self._optimizer
        if (missing := session.run(optimizer.ready_for_local_init_op)).size:
            raise RuntimeError(
                "Init operations did not make model ready for SyncReplicasOptimizer local_init. "
                f"Variables not initialized: {', '.join(name.decode() for name in missing)}"
            )
        session.run(optimizer.chief_init_op if self._is_chief else optimizer.local_step_init_op)
        if self._is_chief:
            session.run(self._first_tokens)
            optimizer.get_chief_queue_runner().create_threads(session, coord, daemon=True, start=True)

    def end(self, session: Any) -> None:
        # Workers that are one step ahead would wait for ever. This lets them see that training is over.
        if self._is_chief:
            session.run(self._last_tokens)
