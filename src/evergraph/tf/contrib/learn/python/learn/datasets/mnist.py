"""`tensorflow.contrib.learn.python.learn.datasets.mnist`."""

import gzip
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.learn.mnist import (
        DEFAULT_SOURCE_URL,
        DataSet,
        dense_to_one_hot,
        extract_images,
        extract_labels,
        load_mnist,
        read_data_sets,
    )
    from evergraph.tf.python.framework import dtypes

__getattr__ = lazy_names(__name__)
