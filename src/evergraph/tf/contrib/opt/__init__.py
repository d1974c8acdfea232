"""`tf.contrib.opt`."""

from evergraph.contrib.opt.adam_variants import AdaMaxOptimizer
from evergraph.contrib.opt.adam_variants import LazyAdamOptimizer
from evergraph.contrib.opt.adam_variants import NadamOptimizer
from evergraph.contrib.opt.averaging import MovingAverageOptimizer
from evergraph.contrib.opt.external import ExternalOptimizerInterface
from evergraph.contrib.opt.external import ScipyOptimizerInterface
from evergraph.contrib.opt.scaled_steps import AddSignOptimizer
from evergraph.contrib.opt.scaled_steps import LARSOptimizer
from evergraph.contrib.opt.scaled_steps import PowerSignOptimizer
from evergraph.contrib.opt.weight_decay import AdamWOptimizer
from evergraph.contrib.opt.weight_decay import DecoupledWeightDecayExtension
from evergraph.contrib.opt.weight_decay import MomentumWOptimizer
from evergraph.contrib.opt.weight_decay import extend_with_decoupled_weight_decay
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
