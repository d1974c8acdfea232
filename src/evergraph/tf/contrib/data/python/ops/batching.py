"""`tensorflow.contrib.data.python.ops.batching`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.contrib.data import (
        assert_element_shape,
        batch_and_drop_remainder,
        dense_to_sparse_batch,
        map_and_batch,
        padded_batch_and_drop_remainder,
        unbatch,
    )
    from evergraph.tf.contrib.framework import with_shape

__getattr__ = lazy_names(__name__)
