"""Training a built model, with the checkpoints, summaries and log lines that its config asks for."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from evergraph.distribute.variables import SyncOnReadVariable
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec
from evergraph.graph import GraphKeys, add_to_collection, get_collection
from evergraph.ops.summaries import scalar
from evergraph.platform import logging
from evergraph.saving.saver import Saver
from evergraph.training.hooks.base import SessionRunHook
from evergraph.training.hooks.checkpoints import CheckpointSaverHook, CheckpointSaverListener
from evergraph.training.hooks.control import NanTensorHook
from evergraph.training.hooks.reporting import LoggingTensorHook
from evergraph.training.sessions.monitored_session import MonitoredTrainingSession
from evergraph.variables import get_global_step, global_variables


class _SaveAlongside(CheckpointSaverHook):
    """Takes part in the reductions of the chief's checkpoints."""

    def _save(self, session: Any, step: int) -> bool:
        # `Saver.save` would delete old checkpoints, and after a restore those are the chief's.
        saver = self._get_saver().saver_def
        session.run(saver.save_tensor_name, {saver.filename_tensor_name: self._save_path})
        return False


def _add_defaults(spec: EstimatorSpec, config: RunConfig) -> None:
    if all(summary.op.name != "loss" for summary in get_collection(GraphKeys.SUMMARIES)):
        scalar("loss", spec.loss)
    add_to_collection(GraphKeys.LOSSES, spec.loss)
    if not (spec.scaffold.saver or get_collection(GraphKeys.SAVERS)):
        saver = Saver(
            sharded=True,
            max_to_keep=config.keep_checkpoint_max,
            keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
            defer_build=True,
            save_relative_paths=True,
        )
        add_to_collection(GraphKeys.SAVERS, saver)


def _chief_hooks(
    spec: EstimatorSpec, config: RunConfig, hooks: list[SessionRunHook], listeners: Sequence[Any]
) -> list[SessionRunHook]:
    """The model's hooks for the chief, after one that saves checkpoints unless the user has given one."""
    chief_hooks = list(spec.training_chief_hooks)
    saving = next((hook for hook in hooks + chief_hooks if isinstance(hook, CheckpointSaverHook)), None)
    secs, steps = config.save_checkpoints_secs, config.save_checkpoints_steps
    if saving is None and (secs or steps):
        saving = CheckpointSaverHook(config.model_dir, secs, steps, scaffold=spec.scaffold)
        chief_hooks.insert(0, saving)
    if saving is not None:
        saving._listeners += [listener for listener in listeners if listener not in saving._listeners]
    elif listeners:
        raise ValueError(
            "There should be a CheckpointSaverHook to use saving_listeners. "
            "Set save_checkpoints_steps or save_checkpoints_secs in the RunConfig."
        )
    return chief_hooks


def run_training(
    spec: EstimatorSpec,
    config: RunConfig,
    hooks: Sequence[SessionRunHook],
    listeners: Sequence[CheckpointSaverListener],
) -> Any:
    """Run the training op until a hook or the input ends it, and return the last loss."""
    _add_defaults(spec, config)
    hooks = [*hooks, NanTensorHook(spec.loss)]
    if config.log_step_count_steps is not None:
        progress = {"loss": spec.loss, "step": get_global_step()}
        hooks.append(LoggingTensorHook(progress, every_n_iter=config.log_step_count_steps))
    hooks += spec.training_hooks
    chief_hooks, summary_dir = _chief_hooks(spec, config, hooks, listeners), None
    if config._task.is_mirrored and not config.is_chief:
        # Initializers and summaries can hold reductions, so it runs them as the chief does.
        summary_dir = os.path.join(config.model_dir, f"tmp_worker_{config.task_id}")
        saves = any(isinstance(hook, CheckpointSaverHook) for hook in chief_hooks)
        secs, steps = config.save_checkpoints_secs, config.save_checkpoints_steps
        chief_hooks = []
        if saves and (secs or steps) and any(isinstance(v, SyncOnReadVariable) for v in global_variables()):
            chief_hooks = [_SaveAlongside(summary_dir, secs, steps, scaffold=spec.scaffold)]
    loss = None
    with MonitoredTrainingSession(
        config.master,
        config.is_chief or config._task.is_mirrored,
        config.model_dir,
        spec.scaffold,
        hooks,
        chief_hooks,
        save_checkpoint_secs=0,
        save_summaries_steps=config.save_summary_steps,
        config=config.session_config,
        log_step_count_steps=config.log_step_count_steps,
        max_wait_secs=config.session_creation_timeout_secs,
        summary_dir=summary_dir,
    ) as session:
        while not session.should_stop():
            _, loss = session.run([spec.train_op, spec.loss])
    if loss is None:
        logging.warning("Training with estimator made no steps. The input may be empty.")
    return loss
