"""`tensorflow.python.ops.signal.window_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.signal import hamming_window, hann_window

__getattr__ = lazy_names(__name__)
