"""A training op from a loss, and a loop that runs it with checkpoints and summaries."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph import errors, ops
from evergraph.contrib.training import loop
from evergraph.contrib.training.loop import (
    add_gradients_summaries as add_gradients_summaries,
    clip_gradient_norms,
    multiply_gradients,
)
from evergraph.graph import (
    Graph,
    Tensor,
    get_default_graph,
    name_scope,
)
from evergraph.platform import gfile, logging
from evergraph.runtime.timeline import Timeline
from evergraph.saving.saver import Saver
from evergraph.training.optimizers.base import Optimizer
from evergraph.training.sessions.supervisor import Supervisor
from evergraph.variables import get_or_create_global_step

_DEFAULT = Supervisor.USE_DEFAULT


def create_train_op(
    total_loss: Tensor,
    optimizer: Optimizer,
    global_step: Any = _DEFAULT,
    update_ops: Sequence[Any] | None = None,
    variables_to_train: Sequence[Any] | None = None,
    clip_gradient_norm: float = 0,
    summarize_gradients: bool = False,
    gate_gradients: int = Optimizer.GATE_OP,
    aggregation_method: Any = None,
    colocate_gradients_with_ops: bool = False,
    gradient_multipliers: Mapping[Any, Any] | None = None,
    check_numerics: bool = True,
) -> Tensor:
    """The loss, as a tensor that runs `update_ops` and a step of `optimizer` when it is fetched."""

    def transform(pairs: loop.Pairs) -> loop.Pairs:
        if gradient_multipliers:
            with name_scope("multiply_grads"):
                pairs = multiply_gradients(pairs, gradient_multipliers)
        if clip_gradient_norm > 0:
            with name_scope("clip_grads"):
                pairs = clip_gradient_norms(pairs, clip_gradient_norm)
        return pairs

    return loop.create_train_op(
        total_loss,
        optimizer,
        global_step,
        update_ops,
        variables_to_train,
        transform,
        summarize_gradients,
        gate_gradients,
        aggregation_method,
        colocate_gradients_with_ops,
        check_numerics,
    )


def _traced_step(sess: Any, train_op: Any, global_step: Any, settings: Mapping[str, Any]) -> tuple[Any, Any]:
    from tensorboard.compat.proto.config_pb2 import RunMetadata, RunOptions

    options, metadata = RunOptions(trace_level=RunOptions.FULL_TRACE), RunMetadata()
    loss, step = sess.run([train_op, global_step], options=options, run_metadata=metadata)
    trace = Timeline(metadata.step_stats).generate_chrome_trace_format()
    gfile.write_string_to_file(os.path.join(settings["logdir"], f"tf_trace-{step}.json"), trace)
    return loss, step


def train_step(
    sess: Any, train_op: Any, global_step: Any, train_step_kwargs: Mapping[str, Any]
) -> tuple[Any, bool]:
    """Run one step, and return its loss and whether to stop."""
    start = time.monotonic()
    if "should_trace" in train_step_kwargs and sess.run(train_step_kwargs["should_trace"]):
        loss, step = _traced_step(sess, train_op, global_step, train_step_kwargs)
    else:
        loss, step = sess.run([train_op, global_step])
    seconds = time.monotonic() - start
    asked = sess.run(
        {key: train_step_kwargs[key] for key in ("should_log", "should_stop") if key in train_step_kwargs}
    )
    if asked.get("should_log"):
        logging.info("global step %d: loss = %.4f (%.3f sec/step)", step, loss, seconds)
    return loss, asked.get("should_stop", False)


def _step_conditions(step: Any, number_of_steps: int | None, log_every_n_steps: int) -> dict[str, Any]:
    with name_scope("train_step"):
        conditions = {"should_stop": step >= number_of_steps if number_of_steps else ops.constant(False)}
        if log_every_n_steps > 0:
            conditions["should_log"] = ops.equal(ops.mod(step, log_every_n_steps), 0)
    return conditions


def train(
    train_op: Tensor,
    logdir: str | None,
    train_step_fn: Callable[..., tuple[Any, bool]] = train_step,
    train_step_kwargs: Any = _DEFAULT,
    log_every_n_steps: int = 1,
    graph: Graph | None = None,
    master: str = "",
    is_chief: bool = True,
    global_step: Any = None,
    number_of_steps: int | None = None,
    init_op: Any = _DEFAULT,
    init_feed_dict: Any = None,
    local_init_op: Any = _DEFAULT,
    init_fn: Callable[[Any], Any] | None = None,
    ready_op: Any = _DEFAULT,
    summary_op: Any = _DEFAULT,
    save_summaries_secs: float = 600,
    summary_writer: Any = _DEFAULT,
    startup_delay_steps: int = 0,
    saver: Any = None,
    save_interval_secs: float = 600,
    sync_optimizer: Any = None,
    session_config: Any = None,
    session_wrapper: Callable[[Any], Any] | None = None,
    trace_every_n_steps: int | None = None,
    ignore_live_threads: bool = False,
) -> Any:
    """Train until `number_of_steps` or the end of input, resuming from `logdir`. Returns the last loss."""
    if train_op is None:
        raise ValueError("train_op cannot be None.")
    if logdir is None and (saver is not None or summary_op is not _DEFAULT):
        raise ValueError("Cannot provide a saver or a summary_op because logdir=None")
    if number_of_steps is not None and number_of_steps <= 0:
        raise ValueError(f"`number_of_steps` must be either None or a positive number: {number_of_steps}")
    if logdir is None and trace_every_n_steps is not None:
        raise ValueError("Cannot provide trace_every_n_steps because logdir=None")
    if sync_optimizer is not None:
        raise NotImplementedError("evergraph's slim.learning.train has no sync_optimizer.")
    with (graph or get_default_graph()).as_default():
        step = get_or_create_global_step() if global_step is None else global_step
        if train_step_kwargs is _DEFAULT:
            train_step_kwargs = _step_conditions(step, number_of_steps, log_every_n_steps)
            if is_chief and trace_every_n_steps is not None:
                is_due = ops.equal(ops.mod(step, trace_every_n_steps), 0)
                train_step_kwargs |= {"should_trace": is_due, "logdir": logdir}
        supervisor = Supervisor(
            ready_op=ready_op,
            is_chief=is_chief,
            init_op=init_op,
            init_feed_dict=init_feed_dict,
            local_init_op=local_init_op,
            logdir=logdir,
            summary_op=summary_op,
            saver=saver or Saver(),
            global_step=step,
            save_summaries_secs=save_summaries_secs,
            save_model_secs=save_interval_secs,
            summary_writer=summary_writer,
            init_fn=init_fn,
        )
    loss = None
    with supervisor.managed_session(master, session_config) as managed:
        session = managed if session_wrapper is None else session_wrapper(managed)
        while not is_chief and session.run(step) < min(
            startup_delay_steps, number_of_steps or startup_delay_steps
        ):
            time.sleep(1)
        try:
            stop = False
            while not stop and not supervisor.should_stop():
                loss, stop = train_step_fn(session, train_op, step, train_step_kwargs)
        except errors.OutOfRangeError:
            logging.info("The input has ended. Stopping training.")
        # The timer that saves must end first, or its older checkpoint could be recorded as the latest.
        supervisor.stop(close_summary_writer=False, ignore_live_threads=ignore_live_threads)
        if logdir and is_chief:
            logging.info("Finished training! Saving model to disk.")
            supervisor.saver.save(managed, supervisor.save_path, global_step=step)
    return loss
