"""Looking into a checkpoint with no graph."""

from __future__ import annotations

import os
from typing import Any

from evergraph.formats.checkpoint import describe_folder, dtype_name, open_checkpoint
from evergraph.graph import DType, dtypes
from evergraph.ops.core import to_numpy
from evergraph.ops.io.checkpoints import from_stored
from evergraph.platform import gfile
from evergraph.platform.files import PathLike
from evergraph.saving.checkpoint_state import latest_checkpoint


class CheckpointReader:
    """The keys of a checkpoint, and any one of its tensors without the others."""

    def __init__(self, filepattern: PathLike) -> None:
        self._reader = open_checkpoint(filepattern)

    def has_tensor(self, tensor_str: str | bytes) -> bool:
        return os.fsdecode(tensor_str) in self._reader.tensors

    def get_tensor(self, tensor_str: str | bytes) -> Any:
        """The stored array, or for a scalar the value itself."""
        key = os.fsdecode(tensor_str)
        value = to_numpy(from_stored(self._reader.read(key), dtypes.as_dtype(self._reader.find(key).dtype)))
        return value if value.ndim else value[()]

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {key: list(tensor.shape) for key, tensor in self._reader.tensors.items()}

    def get_variable_to_dtype_map(self) -> dict[str, DType]:
        return {key: dtypes.as_dtype(tensor.dtype) for key, tensor in self._reader.tensors.items()}

    def debug_string(self) -> bytes:
        """One line for each key, such as `w (DT_FLOAT) [3,2]`."""
        return "".join(
            f"{key} ({dtype_name(tensor.dtype)}) [{','.join(map(str, tensor.shape))}]\n"
            for key, tensor in self._reader.tensors.items()
        ).encode()


def NewCheckpointReader(filepattern: PathLike) -> CheckpointReader:
    """Open the checkpoint with this prefix."""
    return CheckpointReader(filepattern)


def checkpoint_prefix(ckpt_dir_or_file: PathLike) -> str:
    """The prefix itself, or a folder's latest."""
    path = os.fsdecode(ckpt_dir_or_file)
    prefix = latest_checkpoint(path) if gfile.isdir(path) else path
    if prefix is None:
        raise ValueError(
            f"Couldn't find 'checkpoint' file or checkpoints in given directory {path}."
            + describe_folder(path)
        )
    return prefix


def load_checkpoint(ckpt_dir_or_file: PathLike) -> CheckpointReader:
    """Open a checkpoint, or a folder's latest."""
    return CheckpointReader(checkpoint_prefix(ckpt_dir_or_file))


def load_variable(ckpt_dir_or_file: PathLike, name: str) -> Any:
    """One stored value. `name` may end in `:0`."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


def list_variables(ckpt_dir_or_file: PathLike) -> list[tuple[str, list[int]]]:
    """Each key with its shape, sorted."""
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())
