"""`tensorflow.contrib.layers.python.layers.summaries`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.slim import (
        summarize_activation,
        summarize_activations,
        summarize_biases,
        summarize_collection,
        summarize_tensor,
        summarize_tensors,
        summarize_variables,
        summarize_weights,
    )
    from evergraph.tf.python.framework import dtypes, ops

__getattr__ = lazy_names(__name__)
