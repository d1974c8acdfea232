"""`tf.estimator`."""

from evergraph.estimator.estimator import Estimator
from evergraph.estimator.estimator import WarmStartSettings
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec
from evergraph.estimator.spec import ModeKeys
from evergraph.saving.warm_starting import VocabInfo
from evergraph.training.hooks.base import SessionRunArgs
from evergraph.training.hooks.base import SessionRunContext
from evergraph.training.hooks.base import SessionRunHook
from evergraph.training.hooks.base import SessionRunValues
from evergraph.training.hooks.checkpoints import CheckpointSaverHook
from evergraph.training.hooks.checkpoints import CheckpointSaverListener
from evergraph.training.hooks.control import FeedFnHook
from evergraph.training.hooks.control import FinalOpsHook
from evergraph.training.hooks.control import GlobalStepWaiterHook
from evergraph.training.hooks.control import NanLossDuringTrainingError
from evergraph.training.hooks.control import NanTensorHook
from evergraph.training.hooks.control import StopAtStepHook
from evergraph.training.hooks.reporting import LoggingTensorHook
from evergraph.training.hooks.reporting import ProfilerHook
from evergraph.training.hooks.reporting import StepCounterHook
from evergraph.training.hooks.reporting import SummarySaverHook
from evergraph.training.hooks.timing import SecondOrStepTimer
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
