"""Arithmetic, comparisons, reductions and products."""

from evergraph.ops.math import operators
from evergraph.ops.math.abs_round import abs, ceil, floor, negative, rint, round, sign
from evergraph.ops.math.add_n import accumulate_n, add_n
from evergraph.ops.math.argmax import arg_max, arg_min, argmax, argmin
from evergraph.ops.math.arithmetic import (
    add,
    add_v2,
    maximum,
    minimum,
    multiply,
    multiply_no_nan,
    nextafter,
    polyval,
    pow,
    scalar_mul,
    squared_difference,
    subtract,
)
from evergraph.ops.math.bincount import (
    bincount,
    bucketize,
    confusion_matrix,
    histogram_fixed_width,
    histogram_fixed_width_bins,
)
from evergraph.ops.math.bits import (
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    compare_and_bitpack,
    invert,
    left_shift,
    population_count,
    right_shift,
)
from evergraph.ops.math.broadcasting import broadcast_gradient_args
from evergraph.ops.math.casting import (
    cast,
    saturate_cast,
    to_bfloat16,
    to_complex64,
    to_complex128,
    to_double,
    to_float,
    to_int32,
    to_int64,
)
from evergraph.ops.math.clipping import (
    clip_by_average_norm,
    clip_by_global_norm,
    clip_by_norm,
    clip_by_value,
    global_norm,
)
from evergraph.ops.math.comparisons import (
    approximate_equal,
    equal,
    greater,
    greater_equal,
    is_finite,
    is_inf,
    is_nan,
    less,
    less_equal,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    not_equal,
)
from evergraph.ops.math.complex_numbers import angle, complex, conj, imag, real
from evergraph.ops.math.cumsum import cumprod, cumsum, cumulative_logsumexp
from evergraph.ops.math.division import (
    div,
    div_no_nan,
    divide,
    floor_div,
    floordiv,
    floormod,
    mod,
    realdiv,
    reciprocal_no_nan,
    truediv,
    truncatediv,
    truncatemod,
)
from evergraph.ops.math.einsum import einsum
from evergraph.ops.math.matmul import cross, matmul, matvec, sparse_matmul
from evergraph.ops.math.ranges import linspace, range
from evergraph.ops.math.reductions import (
    reduce_all,
    reduce_any,
    reduce_euclidean_norm,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    reduced_shape,
)
from evergraph.ops.math.segments import (
    segment_max,
    segment_mean,
    segment_min,
    segment_prod,
    segment_sum,
    unsorted_segment_max,
    unsorted_segment_mean,
    unsorted_segment_min,
    unsorted_segment_prod,
    unsorted_segment_sqrt_n,
    unsorted_segment_sum,
)
from evergraph.ops.math.sparse_segments import sparse_segment_mean, sparse_segment_sqrt_n, sparse_segment_sum
from evergraph.ops.math.special import (
    bessel_i0,
    bessel_i0e,
    bessel_i1,
    bessel_i1e,
    betainc,
    digamma,
    erf,
    erfc,
    igamma,
    igammac,
    lbeta,
    lgamma,
    polygamma,
    xdivy,
    xlogy,
    zeta,
)
from evergraph.ops.math.sqrt_exp_trig import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cos,
    cosh,
    exp,
    expm1,
    log,
    log1p,
    log_sigmoid,
    reciprocal,
    rsqrt,
    sigmoid,
    sin,
    sinh,
    sqrt,
    square,
    tan,
    tanh,
)
from evergraph.ops.math.statistics import count_nonzero, reduce_logsumexp, reduce_std, reduce_variance
from evergraph.ops.math.tensordot import tensordot
