"""Telling a model's file from other files, by its name and its first bytes."""

from __future__ import annotations

import os
import re
from pathlib import Path

from evergraph.formats import hdf5

MODEL_SUFFIXES = (".pb", ".pbtxt", ".meta", *hdf5.SUFFIXES)
_UNPACK = "is an archive. Unpack it, and name the model that is inside."
_FOREIGN = {
    rb"version https://git-lfs": "is only a pointer of Git LFS. `git lfs pull` fetches the model itself.",
    rb"(?i)\s*<(!doctype|html)": "is a web page, as a download that failed leaves.",
    rb"(?s).{4}TFL3": "is a TensorFlow Lite model, which evergraph does not read. LiteRT runs it.",
    rb"PK\x03\x04": f"{_UNPACK} The archives of Keras 3 and PyTorch hold none that evergraph reads.",
    rb"(?s)\x1f\x8b\x08|BZh\d1AY|\xfd7zXZ|.{257}ustar": _UNPACK,
    rb"\Z": "is empty.",
}


def has_model_suffix(path: Path) -> bool:
    return path.name.lower().endswith(MODEL_SUFFIXES)


def is_saved_model(folder: Path) -> bool:
    return any(os.path.isfile(folder / f"saved_model{suffix}") for suffix in (".pb", ".pbtxt"))


def models_in(folder: Path) -> list[Path]:
    """macOS leaves a "._" file beside each file of an archive."""
    entries = (each for each in sorted(folder.iterdir()) if not each.name.startswith("._"))
    return [each for each in entries if has_model_suffix(each) or is_saved_model(each)]


def holds_model(path: Path) -> bool:
    """Whether the names say that this is a model's file, or a folder with models."""
    return bool(models_in(path)) if path.is_dir() else has_model_suffix(path) and path.is_file()


def foreign_format(path: Path) -> str | None:
    """The end of a sentence about a file that people take for a model, if this is one."""
    if path.suffix == ".onnx":
        return "is an ONNX model, which evergraph writes and does not read. onnxruntime runs it."
    with path.open("rb") as file:
        start = file.read(512)
    return next((what for pattern, what in _FOREIGN.items() if re.match(pattern, start)), None)
