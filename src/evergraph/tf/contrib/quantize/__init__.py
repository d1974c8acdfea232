"""`tf.contrib.quantize`."""

from evergraph.contrib.quantize.quantize_graph import (
    create_eval_graph,
    create_training_graph,
    experimental_create_eval_graph,
    experimental_create_training_graph,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
