"""`tensorflow.contrib.opt.python.training.weight_decay_optimizers`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.opt import (
        AdamWOptimizer,
        DecoupledWeightDecayExtension,
        MomentumWOptimizer,
        extend_with_decoupled_weight_decay,
    )

__getattr__ = lazy_names(__name__)
