"""`tf.debugging`."""

from evergraph.ops import is_finite
from evergraph.ops import is_inf
from evergraph.ops import is_nan
from evergraph.ops import Assert
from evergraph.ops import assert_equal
from evergraph.ops import assert_greater
from evergraph.ops import assert_greater_equal
from evergraph.ops import assert_less
from evergraph.ops import assert_less_equal
from evergraph.ops import assert_near
from evergraph.ops import assert_negative
from evergraph.ops import assert_non_negative
from evergraph.ops import assert_non_positive
from evergraph.ops import assert_none_equal
from evergraph.ops import assert_positive
from evergraph.ops import is_non_decreasing
from evergraph.ops import is_strictly_increasing
from evergraph.ops import assert_rank
from evergraph.ops import assert_rank_at_least
from evergraph.ops import assert_rank_in
from evergraph.ops import assert_scalar
from evergraph.ops import assert_shapes
from evergraph.ops import assert_integer
from evergraph.ops import assert_proper_iterable
from evergraph.ops import assert_same_float_dtype
from evergraph.ops import assert_type
from evergraph.ops import is_numeric_tensor
from evergraph.ops import check_numerics
from evergraph.ops import verify_tensor_all_finite as assert_all_finite
from evergraph.runtime.settings import get_log_device_placement
from evergraph.runtime.settings import set_log_device_placement
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
