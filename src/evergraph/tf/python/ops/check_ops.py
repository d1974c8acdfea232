"""`tensorflow.python.ops.check_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        assert_equal,
        assert_greater,
        assert_greater_equal,
        assert_integer,
        assert_less,
        assert_less_equal,
        assert_near,
        assert_negative,
        assert_non_negative,
        assert_non_positive,
        assert_none_equal,
        assert_positive,
        assert_proper_iterable,
        assert_rank,
        assert_rank_at_least,
        assert_rank_in,
        assert_same_float_dtype,
        assert_scalar,
        assert_type,
        ensure_shape,
        is_non_decreasing,
        is_numeric_tensor,
        is_strictly_increasing,
    )
    from evergraph.tf.compat.v2 import (
        assert_equal as assert_equal_v2,
        assert_greater as assert_greater_v2,
        assert_less as assert_less_v2,
        assert_rank as assert_rank_v2,
    )
    from evergraph.tf.compat.v2.debugging import (
        assert_greater_equal as assert_greater_equal_v2,
        assert_integer as assert_integer_v2,
        assert_less_equal as assert_less_equal_v2,
        assert_near as assert_near_v2,
        assert_negative as assert_negative_v2,
        assert_non_negative as assert_non_negative_v2,
        assert_non_positive as assert_non_positive_v2,
        assert_none_equal as assert_none_equal_v2,
        assert_positive as assert_positive_v2,
        assert_rank_at_least as assert_rank_at_least_v2,
        assert_rank_in as assert_rank_in_v2,
        assert_scalar as assert_scalar_v2,
        assert_shapes as assert_shapes_v2,
        assert_type as assert_type_v2,
    )
    from evergraph.tf.debugging import assert_shapes
    from evergraph.tf.python.framework import dtypes, errors
    from evergraph.tf.python.util import compat

__getattr__ = lazy_names(__name__)
