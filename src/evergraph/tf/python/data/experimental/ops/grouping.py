"""`tensorflow.python.data.experimental.ops.grouping`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.data.experimental import (
        Reducer,
        bucket_by_sequence_length,
        group_by_reducer,
        group_by_window,
    )

__getattr__ = lazy_names(__name__)
