"""Starting an eager program, and what it can ask about its devices and its input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from evergraph.eager.execution import enable_eager_execution
from evergraph.graph import executing_eagerly
from evergraph.platform import app
from evergraph.runtime import config

# Hints for `enable_eager_execution`. None of them changes a result.
SYNC, ASYNC = 0, 1
DEVICE_PLACEMENT_EXPLICIT, DEVICE_PLACEMENT_WARN, DEVICE_PLACEMENT_SILENT = 0, 1, 2


def run(main: Callable[..., Any] | None = None, argv: list[str] | None = None) -> None:
    """`tf.app.run`, with eager execution."""
    enable_eager_execution()
    app.run(main, argv)


def list_devices() -> list[str]:
    """The devices that eager ops run on."""
    return config.list_devices()


def num_gpus() -> int:
    return sum("GPU" in name for name in list_devices())


def Iterator(dataset: Any) -> Any:
    """A Python iterator over a dataset's elements."""
    if not executing_eagerly():
        raise RuntimeError(
            "tfe.Iterator objects can only be used when eager execution is enabled. "
            "Use dataset.make_one_shot_iterator()."
        )
    return iter(dataset)
