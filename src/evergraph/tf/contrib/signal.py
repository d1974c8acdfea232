"""`tf.contrib.signal`."""

from evergraph.ops.signal import (
    frame,
    hamming_window,
    hann_window,
    inverse_stft,
    inverse_stft_window_fn,
    linear_to_mel_weight_matrix,
    mfccs_from_log_mel_spectrograms,
    overlap_and_add,
    stft,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
