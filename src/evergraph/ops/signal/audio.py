"""WAV files of 16-bit samples."""

from __future__ import annotations

import io
import wave

import numpy as np

from evergraph import errors
from evergraph.graph import Dims, Operation, Tensor, TensorLike, apply_op
from evergraph.ops.core import PURE, UNDEFINED, define_op, require, with_rank

_FULL_SCALE = 32768


def _decode_shape(op: Operation) -> list[Dims]:
    with_rank(op.inputs[0].dims, 0)
    wanted = op.attrs["desired_samples"], op.attrs["desired_channels"]
    if min(wanted) < -1:
        raise ValueError(f"samples and channels must be non-negative, got {wanted}")
    return [tuple(None if size == -1 else size for size in wanted), ()]


@define_op("DecodeWav", shape=_decode_shape, gradient=UNDEFINED, effects=PURE)
def _decode_kernel(
    contents: bytes, *, desired_channels: int, desired_samples: int
) -> tuple[np.ndarray, np.ndarray]:
    try:
        # Recorders often leave the total length wrong, and TensorFlow does not read it.
        with wave.open(io.BytesIO(contents[:4] + b"\xff" * 4 + contents[8:])) as reader:
            channels, width, rate, count = reader.getparams()[:4]
            data = reader.readframes(count)
    except (wave.Error, EOFError) as error:
        raise errors.InvalidArgumentError.of(f"Header mismatch: not a PCM WAV file. {error}") from None
    require(width == 2, "Can only read 16-bit WAV files, but received {}", 8 * width)
    require(len(data) == 2 * channels * count, "Data too short: the WAV header declares {} samples", count)
    samples = np.frombuffer(data, np.int16).reshape(count, channels) / np.float32(_FULL_SCALE)
    if desired_channels >= 0:
        samples = samples[:, np.arange(desired_channels).clip(max=channels - 1)]
    if desired_samples >= 0:
        samples = np.pad(samples[:desired_samples], [(0, max(desired_samples - count, 0)), (0, 0)])
    return samples, np.array(rate, np.int32)


def decode_wav(
    contents: TensorLike, desired_channels: int = -1, desired_samples: int = -1, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """`audio` in [-1, 1), and `sample_rate`. Extra samples are zeros; extra channels repeat the last."""
    return apply_op(
        "DecodeWav", [contents], name, desired_channels=desired_channels, desired_samples=desired_samples
    )


def wav_bytes(frames: np.ndarray, sample_rate: float) -> bytes:
    """A file of [samples, channels], rounded half away from zero."""
    scaled = np.nan_to_num(frames.astype(np.float64)) * _FULL_SCALE
    samples = np.trunc(scaled + np.copysign(0.5, scaled)).clip(-32768, 32767).astype(np.int16)
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((frames.shape[1], 2, max(round(sample_rate), 1), 0, "NONE", ""))
        writer.writeframes(samples.tobytes())
    return file.getvalue()


def _encode_shape(op: Operation) -> Dims:
    with_rank(op.inputs[0].dims, 2)
    with_rank(op.inputs[1].dims, 0)
    return ()


@define_op("EncodeWav", shape=_encode_shape, gradient=UNDEFINED, effects=PURE)
def _encode_kernel(audio: np.ndarray, sample_rate: int) -> np.ndarray:
    require(audio.ndim == 2 and audio.size, "audio must be 2-dimensional and not empty, got {}", audio.shape)
    require(sample_rate > 0, "sample_rate must be positive, got {}", sample_rate)
    return np.array(wav_bytes(audio, sample_rate), object)


def encode_wav(audio: TensorLike, sample_rate: TensorLike, name: str | None = None) -> Tensor:
    """A WAV file of [samples, channels], clipped to [-1, 1]."""
    return apply_op("EncodeWav", [audio, sample_rate], name)
