"""`tensorflow.python.data.experimental.ops.batching`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.data.experimental import (
        dense_to_sparse_batch,
        map_and_batch,
        map_and_batch_with_legacy_function,
        unbatch,
    )

__getattr__ = lazy_names(__name__)
