"""The readers and writers of `scikits.audiolab`, which only Python 2 has. `soundfile` does the work."""

from __future__ import annotations

import functools

import numpy as np
import soundfile

_SUBTYPES = {
    "pcms8": "PCM_S8",
    "pcmu8": "PCM_U8",
    "pcm16": "PCM_16",
    "pcm24": "PCM_24",
    "pcm32": "PCM_32",
    "float32": "FLOAT",
    "float64": "DOUBLE",
}
_ENCODINGS = {subtype: encoding for encoding, subtype in _SUBTYPES.items()}


def _read(filename: str, last: int | None = None, first: int = 0) -> tuple[np.ndarray, int, str]:
    """The samples as float64 in [-1, 1], their rate, and the name of their encoding."""
    samples, rate = soundfile.read(filename, start=first, stop=last)
    subtype = soundfile.info(filename).subtype
    return samples, rate, _ENCODINGS.get(subtype, subtype.lower())


def _write(kind: str, data: np.ndarray, filename: str, fs: int = 44100, enc: str | None = None) -> None:
    soundfile.write(filename, data, int(fs), enc and _SUBTYPES.get(enc, enc.upper()), format=kind)


wavread = flacread = aiffread = auread = oggread = _read
wavwrite, flacwrite, aiffwrite, auwrite, oggwrite = (
    functools.partial(_write, kind) for kind in ("WAV", "FLAC", "AIFF", "AU", "OGG")
)
