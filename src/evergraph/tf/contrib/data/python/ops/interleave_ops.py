"""`tensorflow.contrib.data.python.ops.interleave_ops`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.data import (
    choose_from_datasets,
    parallel_interleave,
    sample_from_datasets,
    sloppy_interleave,
)

__getattr__ = lazy_names(__name__)
