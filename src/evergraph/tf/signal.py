"""`tf.signal`."""

from evergraph.ops.signal import dct
from evergraph.ops.signal import fft
from evergraph.ops.signal import fft2d
from evergraph.ops.signal import fft3d
from evergraph.ops.signal import fftshift
from evergraph.ops.signal import frame
from evergraph.ops.signal import hamming_window
from evergraph.ops.signal import hann_window
from evergraph.ops.signal import idct
from evergraph.ops.signal import ifft
from evergraph.ops.signal import ifft2d
from evergraph.ops.signal import ifft3d
from evergraph.ops.signal import ifftshift
from evergraph.ops.signal import inverse_stft
from evergraph.ops.signal import inverse_stft_window_fn
from evergraph.ops.signal import irfft
from evergraph.ops.signal import irfft2d
from evergraph.ops.signal import irfft3d
from evergraph.ops.signal import linear_to_mel_weight_matrix
from evergraph.ops.signal import mfccs_from_log_mel_spectrograms
from evergraph.ops.signal import overlap_and_add
from evergraph.ops.signal import rfft
from evergraph.ops.signal import rfft2d
from evergraph.ops.signal import rfft3d
from evergraph.ops.signal import stft
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
