"""Evaluating one checkpoint or each new one, with summaries of the results."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from evergraph.ops.summaries import merge_all
from evergraph.saving.checkpoint_state import checkpoints_iterator as checkpoints_iterator
from evergraph.saving.saver import Saver
from evergraph.training import evaluation
from evergraph.training.sessions.scaffold import Scaffold
from evergraph.training.sessions.supervisor import Supervisor

_DEFAULT = Supervisor.USE_DEFAULT


def _core_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """slim's arguments in the terms of `training.evaluation`."""
    summary_op = merge_all() if given["summary_op"] is _DEFAULT else given["summary_op"]
    hooks: list[Any] = [evaluation.StopAfterNEvalsHook(given["num_evals"])]
    if summary_op is not None:
        hooks.append(
            evaluation.SummaryAtEndHook(given["logdir"], None, summary_op, given["summary_op_feed_dict"])
        )
    variables = given["variables_to_restore"]
    scaffold = Scaffold(
        init_op=given["initial_op"],
        init_feed_dict=given["initial_op_feed_dict"],
        init_fn=given.get("init_fn"),
        saver=None if variables is None else Saver(variables),
    )
    return {
        "master": given["master"],
        "scaffold": scaffold,
        "eval_ops": given["eval_op"],
        "feed_dict": given["eval_op_feed_dict"],
        "final_ops": given["final_op"],
        "final_ops_feed_dict": given["final_op_feed_dict"],
        "hooks": [*hooks, *(given["hooks"] or ())],
        "config": given["session_config"],
    }


def evaluate_once(
    master: str,
    checkpoint_path: str,
    logdir: str | None,
    num_evals: int | None = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = _DEFAULT,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    session_config: Any = None,
    hooks: Any = None,
) -> Any:
    """Restore a checkpoint, run `eval_op` `num_evals` times, and return the value of `final_op`."""
    return evaluation.evaluate_once(checkpoint_path, **_core_options(locals()))


def evaluation_loop(
    master: str,
    checkpoint_dir: str,
    logdir: str | None,
    num_evals: int | None = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    init_fn: Any = None,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = _DEFAULT,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    eval_interval_secs: float = 60,
    max_number_of_evaluations: int | None = None,
    session_config: Any = None,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
    hooks: Any = None,
) -> Any:
    """`evaluate_once` for each new checkpoint of a folder."""
    return evaluation.evaluate_repeatedly(
        checkpoint_dir,
        eval_interval_secs=eval_interval_secs,
        max_number_of_evaluations=max_number_of_evaluations,
        timeout=timeout,
        timeout_fn=timeout_fn,
        **_core_options(locals()),
    )
