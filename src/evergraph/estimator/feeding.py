"""From what an input function returns to features and labels."""

from __future__ import annotations

from typing import Any

from evergraph.data.datasets.dataset import Dataset
from evergraph.training.hooks.base import SessionRunHook


class InitializeIterator(SessionRunHook):
    def __init__(self, initializer: Any) -> None:
        self._initializer = initializer

    def after_create_session(self, session: Any, coord: Any) -> None:
        session.run(self._initializer)


def next_batch(source: Any) -> tuple[Any, list[SessionRunHook]]:
    """The tensors of a batch from a dataset or from tensors, and the hooks that they need."""
    if not isinstance(source, Dataset):
        return source, []
    iterator = source.make_initializable_iterator()
    return iterator.get_next(), [InitializeIterator(iterator.initializer)]


def features_and_labels(batch: Any) -> tuple[Any, Any]:
    if not isinstance(batch, list | tuple):
        return batch, None
    if len(batch) != 2:
        raise ValueError(
            f"input_fn should return (features, labels) as a len 2 tuple, not {len(batch)} items."
        )
    return batch[0], batch[1]
