"""`tensorflow.python.ops.signal.spectral_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.signal import inverse_stft, inverse_stft_window_fn, stft

__getattr__ = lazy_names(__name__)
