"""Ops that measure, make, cut, join and rearrange dense tensors."""

from evergraph.ops.array import bands, data_formats, inplace_ops
from evergraph.ops.array.bitcast import bitcast, fingerprint
from evergraph.ops.array.concat_stack import concat, parallel_stack, stack
from evergraph.ops.array.diagonals import (
    diag,
    diag_part,
    eye,
    matrix_band_part,
    matrix_diag,
    matrix_diag_part,
    matrix_set_diag,
)
from evergraph.ops.array.dynamic_partition import dynamic_partition, dynamic_stitch
from evergraph.ops.array.fake_quantizing import (
    fake_quant_with_min_max_args,
    fake_quant_with_min_max_args_gradient,
    fake_quant_with_min_max_vars,
    fake_quant_with_min_max_vars_gradient,
    fake_quant_with_min_max_vars_per_channel,
    fake_quant_with_min_max_vars_per_channel_gradient,
    quantize_and_dequantize,
)
from evergraph.ops.array.gathering import batch_gather, gather, gather_nd
from evergraph.ops.array.identities import (
    guarantee_const,
    identity_n,
    prevent_gradient,
    snapshot,
    stop_gradient,
)
from evergraph.ops.array.one_hot import one_hot
from evergraph.ops.array.padding import pad
from evergraph.ops.array.patches import extract_image_patches, extract_patches, extract_volume_patches
from evergraph.ops.array.quantizing import dequantize, quantize, quantize_v2, quantized_concat
from evergraph.ops.array.reshaping import expand_dims, matrix_transpose, reshape, squeeze, transpose
from evergraph.ops.array.reversing import reverse, reverse_sequence, roll
from evergraph.ops.array.scattering import (
    scatter_nd,
    tensor_scatter_add,
    tensor_scatter_sub,
    tensor_scatter_update,
)
from evergraph.ops.array.shapes import (
    broadcast_dynamic_shape,
    broadcast_static_shape,
    ensure_shape,
    rank,
    shape,
    shape_n,
    size,
)
from evergraph.ops.array.slicing import slice, strided_slice
from evergraph.ops.array.sorting import argsort, invert_permutation, searchsorted, sort, unravel_index
from evergraph.ops.array.space_to_batch import (
    batch_to_space,
    batch_to_space_nd,
    required_space_to_batch_paddings,
    space_to_batch,
    space_to_batch_nd,
)
from evergraph.ops.array.space_to_depth import depth_to_space, space_to_depth
from evergraph.ops.array.splitting import split, unstack
from evergraph.ops.array.subscripts import newaxis, slice_tensor
from evergraph.ops.array.tiling import broadcast_to, meshgrid, repeat, tile
from evergraph.ops.array.unique import setdiff1d, unique, unique_with_counts
from evergraph.ops.array.where import boolean_mask, sequence_mask, where, where_v2
from evergraph.ops.array.zeros_ones import fill, ones, ones_like, zeros, zeros_like
