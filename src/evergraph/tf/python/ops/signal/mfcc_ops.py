"""`tensorflow.python.ops.signal.mfcc_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.signal import mfccs_from_log_mel_spectrograms

__getattr__ = lazy_names(__name__)
