"""Tensors whose rows differ in length."""

from evergraph.ops.ragged.array_ops import boolean_mask, stack, stack_dynamic_partitions
from evergraph.ops.ragged.making import constant, constant_value, map_flat_values, placeholder, range
from evergraph.ops.ragged.partitions import row_splits_to_segment_ids, segment_ids_to_row_splits
from evergraph.ops.ragged.spec import RaggedTensorSpec
from evergraph.ops.ragged.tensor import RaggedTensor
from evergraph.ops.ragged.value import RaggedTensorValue
from evergraph.ops.ragged.variants import from_variant, to_variant
