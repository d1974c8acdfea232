"""Fourier transforms, framing and audio files."""

import numpy as np
import tensorflow as tf
from tensorflow.contrib.framework.python.ops import audio_ops

from tests.sweep import COMPLEX, const, given, sweep

signal = tf.signal
CUBE = [2, 3, 4, 5]

for name in ["fft", "ifft", "fft2d", "ifft2d", "fft3d", "ifft3d"]:
    sweep(name, getattr(signal, name), [CUBE, [0, 2, 2], []], dtypes=COMPLEX)
sweep("rfft", signal.rfft, [[2, 6], [2, 5], ([2, 5], const([8]))])
sweep("rfft_of_any_length", signal.rfft, [[5]], ops=False)
sweep("rfft2d", signal.rfft2d, [CUBE, ([3, 4], const([4, 6]))], ops=False)
sweep("rfft3d", signal.rfft3d, [CUBE], gradients=0)
sweep("irfft", signal.irfft, [[2, 4], ([2, 3], const([5])), ([2, 2], const([6]))], dtypes=["complex64"])
sweep("irfft2d", lambda x: signal.irfft2d(signal.rfft2d(x)), [[2, 3, 4]], ops=False)
sweep("irfft3d", lambda x: signal.irfft3d(signal.rfft3d(x), [3, 4, 5]), [CUBE], gradients=0)
sweep("cut_rfft", signal.rfft, [([2, 7], const([4]))], gradients=0)
sweep("fftshift", signal.fftshift, [[3, 4], ([3, 5], 1)], shapes=["known"], ops=False)
sweep("ifftshift", signal.ifftshift, [[3, 4], ([3, 5], (0,))], shapes=["known"], ops=False)
KINDS = [{"type": 1}, {}, {"norm": "ortho"}, {"type": 3}, {"type": 3, "norm": "ortho"}, {"n": 7}, {"type": 4}]
sweep("dct", signal.dct, [([2, 5], kind) for kind in KINDS], ops=False)
sweep("idct", signal.idct, [([2, 5], kind) for kind in KINDS[:3]], ops=False)
for name in ["hann_window", "hamming_window"]:
    sweep(
        name,
        getattr(signal, name),
        [1, 4, 5, (4, False), (6, True, tf.float64), given(np.array(4, np.int32))],
        ops="count",
    )
sweep("frame", signal.frame, [([2, 9], 4, 2), ([7, 2], 3, 2, True, 5, 0), ([2, 3], 4, 1), ([9], 2, 4, True)])
sweep("overlap_and_add", signal.overlap_and_add, [([2, 3, 4], 3), ([3, 2], 2), ([4], 1)], ops="count")
sweep("stft", signal.stft, [([2, 20], 6, 4), ([20], 8, 3, 16, None, True)], ops="count")
sweep(
    "inverse_stft",
    lambda x, *sizes: signal.inverse_stft(
        signal.stft(x, *sizes), *sizes, window_fn=signal.inverse_stft_window_fn(sizes[1])
    ),
    [([2, 20], 6, 4), ([20], 8, 2)],
    ops=False,
)
sweep(
    "mel",
    signal.linear_to_mel_weight_matrix,
    [(), (4, 9, 16000, 0.0, 8000.0, tf.float64), (4, 9, 100)],
    ops="count",
)
sweep("mfccs", signal.mfccs_from_log_mel_spectrograms, [[2, 3, 5]])
sweep("encode_wav", tf.audio.encode_wav, [([5, 2], 8000), ([5], 8000)], gradients=0)
sweep(
    "decode_wav",
    lambda x, *sizes: tf.audio.decode_wav(tf.audio.encode_wav(x, 8000), *sizes),
    [[5, 2], ([5, 2], 3, 7), ([5, 2], 1, 2)],
    gradients=0,
)
sweep(
    "damaged_wav",
    lambda x, n: tf.audio.decode_wav(tf.substr(tf.audio.encode_wav(x, 8000), 0, n)),
    [([5, 1], 54), ([5, 1], 10), ([5, 1], 48)],
    gradients=0,
)
sweep(
    "wav_without_a_length",
    lambda x: tf.audio.decode_wav(b"RIFF\0\0\0\0" + tf.substr(tf.audio.encode_wav(x, 8000), 8, 99)),
    [[5, 1]],
    gradients=0,
)
sweep(
    "audio_spectrogram",
    audio_ops.audio_spectrogram,
    [([20, 1], 5, 3), ([16, 1], 8, 4, True), ([7, 1], 8, 2), ([7, 1], 1, 2), ([7], 4, 2)],
    gradients=0,
)
sweep(
    "audio_mfcc",
    lambda x, *rest: audio_ops.mfcc(x * x, *rest),
    [
        ([1, 3, 257], 16000),
        ([2, 2, 9], 8000, 4000, 20, 4, 3),
        ([1, 2, 17], 8000, 3100, 400, 12, 12),
        ([1, 1, 9], 4000),
        ([1, 1, 9], 8000, 4000, 20, 4, 5),
        ([1, 1, 9], 0),
    ],
    gradients=0,
)
