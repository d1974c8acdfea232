"""`tensorflow.python.ops.histogram_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import histogram_fixed_width, histogram_fixed_width_bins
    from evergraph.tf.python.framework import dtypes

__getattr__ = lazy_names(__name__)
