"""`tensorflow.python.data.experimental.ops.resampling`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.data.experimental import rejection_resample

__getattr__ = lazy_names(__name__)
