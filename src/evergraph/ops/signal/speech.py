"""The fused spectrogram and cepstrum ops that keyword-spotting models are stored with."""

from __future__ import annotations

import functools
import math

import numpy as np
import torch

from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank

QUIETEST = 1e-12


def fft_length(window_size: int) -> int:
    return 1 << (window_size - 1).bit_length()


def _spectrogram_shape(op: Operation) -> Dims:
    samples, channels = with_rank(op.inputs[0].dims, 2)
    size, stride = op.attrs["window_size"], op.attrs["stride"]
    frames = None if samples is None or stride < 1 else max(0, 1 + (samples - size) // stride)
    return channels, frames, fft_length(size) // 2 + 1


@define_op("AudioSpectrogram", shape=_spectrogram_shape, gradient=UNDEFINED, effects=PURE)
def _spectrogram_kernel(
    audio: torch.Tensor, *, window_size: int, stride: int, magnitude_squared: bool
) -> torch.Tensor:
    require(audio.ndim == 2, "input must be 2-dimensional, got shape {}", audio.shape)
    require(
        window_size > 1 and stride > 0,
        "Spectrogram initialization failed for window size {} and stride {}",
        window_size,
        stride,
    )
    length = fft_length(window_size)
    if len(audio) < window_size:
        return audio.new_empty(audio.shape[1], 0, length // 2 + 1)
    window = torch.hann_window(window_size, dtype=torch.float64, device=audio.device)
    magnitude = torch.fft.rfft(audio.T.unfold(1, window_size, stride) * window, length).abs()
    return (magnitude.square() if magnitude_squared else magnitude).float()


def audio_spectrogram(
    input: TensorLike, window_size: int, stride: int, magnitude_squared: bool = False, name: str | None = None
) -> Tensor:
    """`[samples, channels]` to `[channels, frames, bins]`, with Hann windows padded to a power of two."""
    return apply_op(
        "AudioSpectrogram",
        [input],
        name,
        window_size=window_size,
        stride=stride,
        magnitude_squared=magnitude_squared,
    )


@functools.lru_cache(maxsize=16)
def mel_filters(bins: int, hertz_per_bin: float, lower: float, upper: float, count: int) -> np.ndarray:
    """Triangles that are evenly spaced in mels, as a `[bins, count]` matrix."""
    corners, spacing = np.linspace(math.log1p(lower / 700), math.log1p(upper / 700), count + 2, retstep=True)
    mels = np.log1p(np.arange(bins) * hertz_per_bin / 700)
    filters = np.maximum(0, 1 - np.abs(mels[:, None] - corners[1:-1]) / spacing)
    filters[: int(1.5 + lower / hertz_per_bin)] = 0
    return filters


def _mfcc_shape(op: Operation) -> Dims:
    with_rank(op.inputs[1].dims, 0)
    return *with_rank(op.inputs[0].dims, 3)[:2], op.attrs["dct_coefficient_count"]


@define_op("Mfcc", shape=_mfcc_shape, gradient=UNDEFINED, effects=PURE)
def _mfcc_kernel(
    power: torch.Tensor,
    sample_rate: int,
    *,
    upper_frequency_limit: float,
    lower_frequency_limit: float,
    filterbank_channel_count: int,
    dct_coefficient_count: int,
) -> torch.Tensor:
    require(power.ndim == 3, "spectrogram must be 3-dimensional, got shape {}", power.shape)
    bins, bands, limits = (
        power.shape[2],
        filterbank_channel_count,
        (lower_frequency_limit, upper_frequency_limit),
    )
    require(
        bins > 1 and sample_rate > 0 and 0 <= limits[0] < limits[1] and 0 < dct_coefficient_count <= bands,
        "Mfcc initialization failed for channel count {} and sample rate {}: "
        "it was asked for {} coefficients of {} bands between the frequencies {}",
        bins,
        sample_rate,
        dct_coefficient_count,
        bands,
        limits,
    )
    hertz_per_bin = sample_rate / 2 / (bins - 1)
    if upper_frequency_limit / hertz_per_bin >= bins:
        # 1.15 gives zeros when the bands reach past the spectrum.
        return power.new_zeros(*power.shape[:2], dct_coefficient_count)
    filters = torch.as_tensor(mel_filters(bins, hertz_per_bin, *limits, bands), device=power.device)
    loudness = (power.double().sqrt() @ filters).clamp_min(QUIETEST).log()
    angles = np.outer(np.arange(bands) + 0.5, np.arange(dct_coefficient_count)) * (math.pi / bands)
    return (loudness @ loudness.new_tensor(np.cos(angles) * math.sqrt(2 / bands))).float()


def mfcc(
    spectrogram: TensorLike,
    sample_rate: TensorLike,
    upper_frequency_limit: float = 4000,
    lower_frequency_limit: float = 20,
    filterbank_channel_count: int = 40,
    dct_coefficient_count: int = 13,
    name: str | None = None,
) -> Tensor:
    """Mel-frequency cepstral coefficients for each frame of a spectrogram of squared magnitudes."""
    return apply_op(
        "Mfcc",
        [spectrogram, sample_rate],
        name,
        upper_frequency_limit=upper_frequency_limit,
        lower_frequency_limit=lower_frequency_limit,
        filterbank_channel_count=filterbank_channel_count,
        dct_coefficient_count=dct_coefficient_count,
    )
