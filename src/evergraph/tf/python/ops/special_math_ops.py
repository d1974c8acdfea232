"""`tensorflow.python.ops.special_math_ops`."""

import string
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import einsum
    from evergraph.tf.math import bessel_i0, bessel_i1, lbeta
    from evergraph.tf.python.platform import tf_logging as logging

__getattr__ = lazy_names(__name__)
