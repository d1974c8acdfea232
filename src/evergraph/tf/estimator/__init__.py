"""`tf.estimator`."""

from evergraph.estimator.canned.classification import BinaryClassHead, MultiClassHead, MultiLabelHead
from evergraph.estimator.canned.estimators import (
    BaselineClassifier,
    BaselineEstimator,
    BaselineRegressor,
    DNNClassifier,
    DNNEstimator,
    DNNLinearCombinedClassifier,
    DNNLinearCombinedEstimator,
    DNNLinearCombinedRegressor,
    DNNRegressor,
    LinearClassifier,
    LinearEstimator,
    LinearRegressor,
)
from evergraph.estimator.canned.head import Head, MultiHead
from evergraph.estimator.canned.parsing import classifier_parse_example_spec, regressor_parse_example_spec
from evergraph.estimator.canned.regression import (
    LogisticRegressionHead,
    PoissonRegressionHead,
    RegressionHead,
)
from evergraph.estimator.estimator import Estimator, WarmStartSettings
from evergraph.estimator.exporters import BestExporter, Exporter, FinalExporter, LatestExporter
from evergraph.estimator.extending import add_metrics
from evergraph.estimator.run_config import RunConfig
from evergraph.estimator.spec import EstimatorSpec, ModeKeys
from evergraph.estimator.workflow import EvalSpec, TrainSpec, train_and_evaluate
from evergraph.saving.warm_starting import VocabInfo
from evergraph.tf._lazy import lazy_names
from evergraph.training.hooks.base import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
from evergraph.training.hooks.checkpoints import CheckpointSaverHook, CheckpointSaverListener
from evergraph.training.hooks.control import (
    FeedFnHook,
    FinalOpsHook,
    GlobalStepWaiterHook,
    NanLossDuringTrainingError,
    NanTensorHook,
    StopAtStepHook,
)
from evergraph.training.hooks.reporting import (
    LoggingTensorHook,
    ProfilerHook,
    StepCounterHook,
    SummarySaverHook,
)
from evergraph.training.hooks.timing import SecondOrStepTimer

__getattr__ = lazy_names(__name__)
