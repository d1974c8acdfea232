"""`tensorflow.contrib.layers.python.layers.rev_block_lib`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.layers import RevBlock, recompute_grad, rev_block

__getattr__ = lazy_names(__name__)
