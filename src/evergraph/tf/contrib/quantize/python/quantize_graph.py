"""`tensorflow.contrib.quantize.python.quantize_graph`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.quantize import (
    create_eval_graph,
    create_training_graph,
    experimental_create_eval_graph,
    experimental_create_training_graph,
)

__getattr__ = lazy_names(__name__)
