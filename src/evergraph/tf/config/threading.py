"""`tf.config.threading`."""

from evergraph.runtime.config import (
    get_inter_op_parallelism_threads,
    get_intra_op_parallelism_threads,
    set_inter_op_parallelism_threads,
    set_intra_op_parallelism_threads,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
