"""`tf.ragged`."""

from evergraph.ops.ragged import RaggedTensorValue
from evergraph.ops.ragged import constant
from evergraph.ops.ragged import constant_value
from evergraph.ops.ragged import map_flat_values
from evergraph.ops.ragged import placeholder
from evergraph.ops.ragged import range
from evergraph.ops.ragged import row_splits_to_segment_ids
from evergraph.ops.ragged import segment_ids_to_row_splits
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
