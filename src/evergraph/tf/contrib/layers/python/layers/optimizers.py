"""`tensorflow.contrib.layers.python.layers.optimizers`."""

from evergraph.contrib.layers.adaptive_clipping import adaptive_clipping_fn
from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.slim import OPTIMIZER_CLS_NAMES, OPTIMIZER_SUMMARIES, optimize_loss

__getattr__ = lazy_names(__name__)
