"""`tf.train`'s readers of checkpoints, with the parameter names that they have in contrib."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from evergraph.platform.files import PathLike
from evergraph.saving import checkpoint_reader, init_from_checkpoint as initializing
from evergraph.saving.checkpoint_reader import CheckpointReader


def load_checkpoint(filepattern: PathLike) -> CheckpointReader:
    return checkpoint_reader.load_checkpoint(filepattern)


def load_variable(checkpoint_dir: PathLike, name: str) -> np.ndarray:
    return checkpoint_reader.load_variable(checkpoint_dir, name)


def list_variables(checkpoint_dir: PathLike) -> list[tuple[str, list[int]]]:
    return checkpoint_reader.list_variables(checkpoint_dir)


def init_from_checkpoint(checkpoint_dir: PathLike, assignment_map: Mapping[str, object]) -> None:
    initializing.init_from_checkpoint(checkpoint_dir, assignment_map)
