"""Short-time Fourier transforms, and the mel scale."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from evergraph import ops
from evergraph.graph import Tensor, TensorLike, convert_to_tensor, dtypes, is_tensor, name_scope, static_value
from evergraph.ops.core import with_rank_at_least
from evergraph.ops.signal.cosine import dct
from evergraph.ops.signal.fourier import fitted, irfft, rfft
from evergraph.ops.signal.framing import as_length, frame, hann_window, overlap_and_add

Window = Callable[..., Tensor]


def _fft_length(given: TensorLike, frame_length: Tensor) -> Tensor:
    if given is not None:
        return as_length(given, "fft_length")
    if (known := static_value(frame_length)) is not None:
        return ops.constant(1 << (int(known) - 1).bit_length())
    # A base just over 2, so that rounding cannot lift the logarithm of a power of two above its exponent.
    exponent = ops.ceil(ops.log(ops.cast(frame_length, dtypes.float64)) / ops.log(np.float64(2 + 1e-12)))
    return ops.cast(ops.pow(np.float64(2), exponent), dtypes.int32)


def stft(
    signals: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike = None,
    window_fn: Window | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """The spectrum of each windowed frame. By default `fft_length` is the next power of two."""
    with name_scope(name, "stft", [signals, frame_length, frame_step]):
        length = as_length(frame_length, "frame_length")
        step, size = as_length(frame_step, "frame_step"), _fft_length(fft_length, length)
        frames = frame(signals, length, step, pad_end)
        if window_fn is not None:
            frames *= window_fn(length, dtype=frames.dtype)
        return rfft(frames, [size])


def inverse_stft(
    stfts: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike = None,
    window_fn: Window | None = hann_window,
    name: str | None = None,
) -> Tensor:
    """A signal from spectra. To undo `stft`, pass `inverse_stft_window_fn(frame_step)` as the window."""
    with name_scope(name, "inverse_stft", [stfts]):
        stfts, length = convert_to_tensor(stfts, name="stfts"), as_length(frame_length, "frame_length")
        with_rank_at_least(stfts.dims, 2)
        step = as_length(frame_step, "frame_step")
        frames, wanted = irfft(stfts, [_fft_length(fft_length, length)]), static_value(length)
        size = frames.dims and frames.dims[-1]
        if wanted is None or size is None or size < wanted:
            frames = fitted(frames, ops.stack([length]))
        elif size > wanted:
            frames = frames[..., : int(wanted)]
        if window_fn is not None:
            frames *= window_fn(length, dtype=frames.dtype)
        return overlap_and_add(frames, step)


def inverse_stft_window_fn(
    frame_step: TensorLike, forward_window_fn: Window = hann_window, name: str | None = None
) -> Window:
    """The window with which `inverse_stft` undoes an `stft` that used `forward_window_fn`."""

    def window_fn(frame_length: TensorLike, dtype: Any) -> Tensor:
        with name_scope(name, "inverse_stft_window_fn"):
            length, step = as_length(frame_length, "frame_length"), as_length(frame_step, "frame_step")
            window, phases = forward_window_fn(length, dtype=dtype), ops.range(length) % step
            return window / ops.gather(ops.unsorted_segment_sum(ops.square(window), phases, step), phases)

    return window_fn


def _mel(hertz: Tensor) -> Tensor:
    return 1127.0 * ops.log(1.0 + hertz / 700.0)


def linear_to_mel_weight_matrix(
    num_mel_bins: int = 20,
    num_spectrogram_bins: TensorLike = 129,
    sample_rate: TensorLike = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Triangular weights, [spectrogram bins, mel bins], evenly spaced on HTK's mel scale."""
    if num_mel_bins <= 0 or not dtype.is_floating:
        raise ValueError(
            f"num_mel_bins must be positive and dtype floating. Got: {num_mel_bins}, {dtype.name}"
        )
    if not 0 <= lower_edge_hertz < upper_edge_hertz:
        raise ValueError(f"The edges must rise from 0 or more. Got: {lower_edge_hertz}, {upper_edge_hertz}")
    if not is_tensor(sample_rate) and upper_edge_hertz > sample_rate / 2:
        raise ValueError(f"upper_edge_hertz must not be larger than the Nyquist frequency, {sample_rate / 2}")
    with name_scope(name, "linear_to_mel_weight_matrix") as scope:
        rate = sample_rate if is_tensor(sample_rate) else ops.constant(float(sample_rate), dtype)
        zero, low, high = (
            ops.constant(float(hertz), dtype) for hertz in (0, lower_edge_hertz, upper_edge_hertz)
        )
        # The lowest bin is 0 Hz, below every triangle.
        hertz = ops.linspace(zero, ops.cast(rate, dtype) / 2.0, num_spectrogram_bins)[1:]
        bins = ops.expand_dims(_mel(hertz), 1)
        edges = frame(ops.linspace(_mel(low), _mel(high), num_mel_bins + 2), 3, 1)
        starts, peaks, ends = (ops.reshape(each, [1, num_mel_bins]) for each in ops.split(edges, 3, axis=1))
        slopes = ops.minimum((bins - starts) / (peaks - starts), (ends - bins) / (ends - peaks))
        return ops.pad(ops.maximum(zero, slopes), [[1, 0], [0, 0]], name=scope)


def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: TensorLike, name: str | None = None) -> Tensor:
    """All the cepstral coefficients, scaled as in HTK."""
    with name_scope(name, "mfccs_from_log_mel_spectrograms", [log_mel_spectrograms]):
        x = convert_to_tensor(log_mel_spectrograms, dtypes.float32)
        if x.dims and x.dims[-1] == 0:
            raise ValueError(f"num_mel_bins must be positive. Got shape {x.shape}")
        bins = (x.dims and x.dims[-1]) or ops.shape(x)[-1]
        return dct(x) * ops.rsqrt(ops.cast(bins, dtypes.float32) * 2.0)
