"""`tf.train.experimental`."""

from evergraph.training.optimizers.loss_scaling import DynamicLossScale
from evergraph.training.optimizers.loss_scaling import FixedLossScale
from evergraph.training.optimizers.loss_scaling import LossScale
from evergraph.training.optimizers.loss_scaling import MixedPrecisionLossScaleOptimizer
from evergraph.training.optimizers.loss_scaling import enable_mixed_precision_graph_rewrite
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
