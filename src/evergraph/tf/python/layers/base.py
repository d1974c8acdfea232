"""`tensorflow.python.layers.base`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.layers import InputSpec, Layer
    from evergraph.tf.layers.experimental import keras_style_scope, set_keras_style

__getattr__ = lazy_names(__name__)
