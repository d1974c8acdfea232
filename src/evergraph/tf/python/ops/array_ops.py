"""`tensorflow.python.ops.array_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops.array.gathering import batch_gather_nd
    from evergraph.ops.array.shapes import rank_internal, shape_internal, size_internal
    from evergraph.tf import (
        batch_gather,
        batch_to_space,
        boolean_mask,
        broadcast_dynamic_shape,
        broadcast_static_shape,
        concat,
        depth_to_space,
        edit_distance,
        expand_dims,
        extract_image_patches,
        fill,
        fingerprint,
        gather,
        gather_nd,
        identity,
        matrix_diag,
        matrix_diag_part,
        matrix_set_diag,
        matrix_transpose,
        meshgrid,
        newaxis,
        one_hot,
        ones,
        ones_like,
        pad,
        parallel_stack,
        placeholder,
        placeholder_with_default,
        quantize,
        quantize_v2,
        rank,
        repeat,
        required_space_to_batch_paddings,
        reshape,
        reverse,
        reverse_sequence,
        searchsorted,
        sequence_mask,
        setdiff1d,
        shape,
        shape_n,
        size,
        slice,
        space_to_batch,
        space_to_depth,
        sparse_mask,
        sparse_placeholder,
        split,
        squeeze,
        stack,
        strided_slice,
        transpose,
        unique,
        unique_with_counts,
        unstack,
        where,
        where_v2,
        zeros,
        zeros_like,
    )
    from evergraph.tf.compat.v2 import (
        batch_to_space as batch_to_space_v2,
        boolean_mask as boolean_mask_v2,
        constant,
        expand_dims as expand_dims_v2,
        gather as gather_v2,
        gather_nd as gather_nd_v2,
        ones_like as ones_like_v2,
        pad as pad_v2,
        reverse_sequence as reverse_sequence_v2,
        shape as shape_v2,
        size as size_v2,
        space_to_batch as space_to_batch_v2,
        squeeze as squeeze_v2,
        transpose as transpose_v2,
        zeros_like as zeros_like_v2,
    )
    from evergraph.tf.compat.v2.nn import (
        depth_to_space as depth_to_space_v2,
        space_to_depth as space_to_depth_v2,
    )
    from evergraph.tf.image import extract_patches as extract_image_patches_v2
    from evergraph.tf.python.compat import compat
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.ops.gen_array_ops import list_diff as listdiff
    from evergraph.tf.python.util import nest
    from evergraph.tf.quantization import quantize_and_dequantize

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_array_ops")
