"""The spectrogram and cepstrum ops that keyword-spotting models begin with."""

from __future__ import annotations

import math

import numpy as np

from evergraph import ops
from evergraph.graph import Operation, Tensor, dtypes
from evergraph.ops.signal.speech import QUIETEST, fft_length, mel_filters
from evergraph.runtime.backends.onnx.builder import Builder, lowers
from evergraph.runtime.backends.onnx.lowering.complex_numbers import transformed
from evergraph.runtime.backends.onnx.lowering.operands import known, size_of
from evergraph.runtime.backends.onnx.nodes import Unsupported


@lowers("AudioSpectrogram")
def _spectrogram(b: Builder, op: Operation) -> Tensor:
    audio = ops.transpose(op.inputs[0], [1, 0])
    size, length = op.attrs["window_size"], fft_length(op.attrs["window_size"])
    starts = ops.range(0, ops.maximum(size_of(audio, 1) - size + 1, 0), op.attrs["stride"])
    frames = ops.gather(audio, starts[:, None] + ops.range(size), axis=1) * np.hanning(size + 1)[:-1]
    parts = transformed(b, [ops.pad(frames, [[0, 0], [0, 0], [0, length - size]])])
    real, imaginary = (part[..., : length // 2 + 1] for part in parts)
    power = real * real + imaginary * imaginary
    return power if op.attrs["magnitude_squared"] else ops.sqrt(power)


@lowers("Mfcc")
def _mfcc(b: Builder, op: Operation) -> Tensor:
    power, rate = op.inputs[0], known(op.inputs[1], "sample rate")
    lower, upper = (op.attrs[f"{side}_frequency_limit"] for side in ("lower", "upper"))
    bands, bins = op.attrs["filterbank_channel_count"], size_of(power, 2)
    if not isinstance(bins, int) or bins < 2 or upper * 2 * (bins - 1) >= rate * bins:
        raise Unsupported("needs a spectrum of a known size that holds its bands")
    filters = b.constant(mel_filters(bins, rate / 2 / (bins - 1), lower, upper, bands), dtypes.float32)
    loudness = ops.log(ops.maximum(ops.matmul(ops.sqrt(power), filters), QUIETEST))
    angles = np.outer(np.arange(bands) + 0.5, np.arange(op.attrs["dct_coefficient_count"])) * (
        math.pi / bands
    )
    return ops.matmul(loudness, b.constant(np.cos(angles) * math.sqrt(2 / bands), dtypes.float32))
