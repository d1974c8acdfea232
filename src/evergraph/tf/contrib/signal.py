"""`tf.contrib.signal`."""

from evergraph.ops.signal import frame
from evergraph.ops.signal import hamming_window
from evergraph.ops.signal import hann_window
from evergraph.ops.signal import overlap_and_add
from evergraph.ops.signal import stft
from evergraph.ops.signal import inverse_stft
from evergraph.ops.signal import inverse_stft_window_fn
from evergraph.ops.signal import linear_to_mel_weight_matrix
from evergraph.ops.signal import mfccs_from_log_mel_spectrograms
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
