"""`tensorflow.contrib.framework.python.framework.checkpoint_utils`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.framework import (
    init_from_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)

__getattr__ = lazy_names(__name__)
