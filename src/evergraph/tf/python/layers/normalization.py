"""`tensorflow.python.layers.normalization`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.layers import (
        BatchNormalization,
        BatchNormalization as BatchNorm,
        batch_normalization,
        batch_normalization as batch_norm,
    )

__getattr__ = lazy_names(__name__)
