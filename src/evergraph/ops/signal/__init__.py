"""Fourier transforms and what is built on them."""

from evergraph.ops.signal.audio import decode_wav, encode_wav
from evergraph.ops.signal.cosine import dct, idct
from evergraph.ops.signal.fourier import (
    fft,
    fft2d,
    fft3d,
    fftshift,
    ifft,
    ifft2d,
    ifft3d,
    ifftshift,
    irfft,
    irfft2d,
    irfft3d,
    rfft,
    rfft2d,
    rfft3d,
)
from evergraph.ops.signal.framing import frame, hamming_window, hann_window, overlap_and_add
from evergraph.ops.signal.spectrograms import (
    inverse_stft,
    inverse_stft_window_fn,
    linear_to_mel_weight_matrix,
    mfccs_from_log_mel_spectrograms,
    stft,
)
from evergraph.ops.signal.speech import audio_spectrogram, mfcc
