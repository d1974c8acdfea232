"""`tensorflow.python.ops.ragged.segment_id_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.ragged import row_splits_to_segment_ids, segment_ids_to_row_splits

__getattr__ = lazy_names(__name__)
