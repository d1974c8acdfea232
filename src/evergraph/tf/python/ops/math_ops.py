"""`tensorflow.python.ops.math_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops import bucketize as _bucketize, reduced_shape
    from evergraph.tf import (
        abs,
        accumulate_n,
        add_n,
        angle,
        arg_max,
        arg_min,
        argmax,
        argmin,
        bincount as bincount_v1,
        cast,
        complex,
        conj,
        count_nonzero,
        cumprod,
        cumsum,
        div,
        div_no_nan,
        divide,
        equal,
        floordiv,
        floormod,
        imag,
        linspace,
        log_sigmoid,
        logical_xor,
        matmul,
        mod,
        multiply,
        negative,
        not_equal,
        pow,
        range,
        real,
        realdiv,
        reduce_all as reduce_all_v1,
        reduce_any as reduce_any_v1,
        reduce_logsumexp as reduce_logsumexp_v1,
        reduce_max as reduce_max_v1,
        reduce_mean as reduce_mean_v1,
        reduce_min as reduce_min_v1,
        reduce_prod as reduce_prod_v1,
        reduce_sum as reduce_sum_v1,
        round,
        saturate_cast,
        scalar_mul,
        sigmoid,
        sparse_matmul,
        sparse_segment_mean,
        sparse_segment_sqrt_n,
        sparse_segment_sum,
        subtract,
        tensordot,
        to_bfloat16,
        to_complex64,
        to_complex128,
        to_double,
        to_float,
        to_int32,
        to_int64,
        trace,
        truediv,
        truncatediv,
        truncatemod,
        unsorted_segment_mean,
        unsorted_segment_sqrt_n,
    )
    from evergraph.tf.compat.v2.math import (
        argmax as argmax_v2,
        argmin as argmin_v2,
        bincount,
        count_nonzero as count_nonzero_v2,
        reduce_all,
        reduce_any,
        reduce_logsumexp,
        reduce_max,
        reduce_mean,
        reduce_min,
        reduce_prod,
        reduce_sum,
        scalar_mul as scalar_mul_v2,
    )
    from evergraph.tf.compat.v2.sparse import (
        segment_mean as sparse_segment_mean_v2,
        segment_sqrt_n as sparse_segment_sqrt_n_v2,
        segment_sum as sparse_segment_sum_v2,
    )
    from evergraph.tf.linalg import matvec
    from evergraph.tf.math import (
        cumulative_logsumexp,
        multiply_no_nan,
        nextafter,
        polyval,
        reciprocal_no_nan,
        reduce_euclidean_norm,
        reduce_std,
        reduce_variance,
    )
    from evergraph.tf.python.framework import dtypes, graph_util
    from evergraph.tf.python.ops.gen_math_ops import mul as _mul, neg as _neg, sub as _sub
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import compat, nest

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_math_ops")
