"""`tf.contrib.opt`."""

from evergraph.contrib.opt.adam_variants import AdaMaxOptimizer, LazyAdamOptimizer, NadamOptimizer
from evergraph.contrib.opt.averaging import MovingAverageOptimizer
from evergraph.contrib.opt.external import ExternalOptimizerInterface, ScipyOptimizerInterface
from evergraph.contrib.opt.scaled_steps import AddSignOptimizer, LARSOptimizer, PowerSignOptimizer
from evergraph.contrib.opt.weight_decay import (
    AdamWOptimizer,
    DecoupledWeightDecayExtension,
    MomentumWOptimizer,
    extend_with_decoupled_weight_decay,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
