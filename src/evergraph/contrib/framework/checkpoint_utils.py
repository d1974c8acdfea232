"""`tf.train`'s readers of checkpoints, with the parameter names that they have in contrib."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from evergraph.platform.files import PathLike
from evergraph.saving import initializing, reading
from evergraph.saving.reading import CheckpointReader


def load_checkpoint(filepattern: PathLike) -> CheckpointReader:
    return reading.load_checkpoint(filepattern)


def load_variable(checkpoint_dir: PathLike, name: str) -> np.ndarray:
    return reading.load_variable(checkpoint_dir, name)


def list_variables(checkpoint_dir: PathLike) -> list[tuple[str, list[int]]]:
    return reading.list_variables(checkpoint_dir)


def init_from_checkpoint(checkpoint_dir: PathLike, assignment_map: Mapping[str, object]) -> None:
    initializing.init_from_checkpoint(checkpoint_dir, assignment_map)
