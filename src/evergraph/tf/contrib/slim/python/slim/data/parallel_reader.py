"""`tensorflow.contrib.slim.python.slim.data.parallel_reader`."""

from evergraph.contrib.slim.parallel_reader import (
    ParallelReader,
    get_data_files,
    parallel_read,
    single_pass_read,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
