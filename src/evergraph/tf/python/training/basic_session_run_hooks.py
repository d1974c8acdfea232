"""`tensorflow.python.training.basic_session_run_hooks`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import SessionLog, Summary
    from evergraph.tf.summary import FileWriterCache as SummaryWriterCache
    from evergraph.tf.train import (
        CheckpointSaverHook,
        CheckpointSaverListener,
        FeedFnHook,
        FinalOpsHook,
        GlobalStepWaiterHook,
        LoggingTensorHook,
        NanLossDuringTrainingError,
        NanTensorHook,
        ProfilerHook,
        SecondOrStepTimer,
        SessionRunArgs,
        StepCounterHook,
        StopAtStepHook,
        SummarySaverHook,
    )

__getattr__ = lazy_names(__name__)
