"""`tf.debugging`."""

from evergraph.ops import is_finite
from evergraph.ops import is_inf
from evergraph.ops import is_nan
