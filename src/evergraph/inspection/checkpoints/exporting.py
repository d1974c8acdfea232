"""Writing a checkpoint's tensors as safetensors or npz.

Both formats' own writers want every tensor in memory at once, so these take them one at a time.
"""

from __future__ import annotations

import json
import re
import urllib.parse
import zipfile
from collections.abc import Callable, Collection, Mapping
from typing import BinaryIO, NamedTuple

import numpy as np

from evergraph.formats.checkpoint import Reader
from evergraph.formats.checkpoint.tensors import STORAGE_TYPES
from evergraph.inspection.checkpoints.contents import Advance, Entry, as_numbers, byte_count, is_whole

_LETTERS = {"f": "F", "i": "I", "u": "U", "c": "C"}
# A folder with no name or only dots, a drive, a backslash, or a zero byte, at which zipfile cuts a name.
_UNSAFE_PATH = re.compile(r"(^|/)[. ]*/|^[A-Za-z]:|[\\\0]")


class Format(NamedTuple):
    write: Callable[[BinaryIO, Reader, Mapping[str, Entry], Advance], None]
    lacks: tuple[str, ...]
    # The names of those keys that the file cannot hold as they are.
    renamed: Callable[[Collection[str]], dict[str, str]] = lambda keys: {}

    def objection(self, reader: Reader, key: str, entry: Entry) -> str | None:
        """Why a tensor cannot be exported, if it cannot."""
        if reader.tensors[key].dtype not in STORAGE_TYPES or entry.dtype in self.lacks:
            return f"the format cannot hold {entry.dtype}"
        return None if is_whole(reader, key) else "the checkpoint has only a part of it"


def _write_safetensors(
    file: BinaryIO, reader: Reader, entries: Mapping[str, Entry], advance: Advance
) -> None:
    if "__metadata__" in entries:
        raise ValueError("safetensors reserves the key __metadata__. Rename that tensor first.")
    stored = {key: STORAGE_TYPES[reader.tensors[key].dtype] for key in entries}
    header, offset = {}, 0
    # The widest types go first, which aligns every tensor without padding.
    for key in sorted(entries, key=lambda key: -stored[key].itemsize):
        dtype, shape = entries[key]
        code = {"bool": "BOOL", "bfloat16": "BF16"}.get(dtype)
        code = code or f"{_LETTERS[stored[key].kind]}{8 * stored[key].itemsize}"
        end = offset + byte_count(reader, [key])
        header[key], offset = {"dtype": code, "shape": shape, "data_offsets": [offset, end]}, end
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for key in header:
        advance(file.write(reader.read(key).ravel().view(np.uint8).data))


def escaped_npz_keys(keys: Collection[str]) -> dict[str, str]:
    """Percent-encoded names for the keys that, as paths, would leave the archive's folder or meet another."""
    names: dict[str, str] = {}
    taken = set(keys)
    for key in keys:
        # NumPy finds a member with or without its ending, so "a.npy" would give the value of "a".
        if _UNSAFE_PATH.search(key) or (key.endswith(".npy") and key.removesuffix(".npy") in keys):
            name = urllib.parse.quote(key, safe="").replace(".", "%2E")
            while name in taken or f"{name}.npy" in taken:
                name += "_"
            taken.add(name)
            names[key] = name
    return names


def _write_npz(file: BinaryIO, reader: Reader, entries: Mapping[str, Entry], advance: Advance) -> None:
    names = escaped_npz_keys(entries)
    with zipfile.ZipFile(file, "w") as archive:
        for key, entry in entries.items():
            with archive.open(f"{names.get(key, key)}.npy", "w", force_zip64=True) as member:
                np.save(member, as_numbers(reader.read(key), entry.dtype), allow_pickle=False)
            advance(byte_count(reader, [key]))


FORMATS = {
    ".safetensors": Format(_write_safetensors, lacks=("string", "complex128")),
    ".npz": Format(_write_npz, ("string",), escaped_npz_keys),  # NumPy would have to pickle strings.
}
