"""`tensorflow.contrib.seq2seq.python.ops.beam_search_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.seq2seq import gather_tree
    from evergraph.tf.python.platform import resource_loader

__getattr__ = lazy_names(__name__)
