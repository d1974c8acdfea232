"""`tf.ragged`."""

from evergraph.ops.ragged import (
    RaggedTensorValue,
    boolean_mask,
    constant,
    constant_value,
    map_flat_values,
    placeholder,
    range,
    row_splits_to_segment_ids,
    segment_ids_to_row_splits,
    stack,
    stack_dynamic_partitions,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
