"""An iterator's position as an entry of a checkpoint."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evergraph.data.datasets import elements
from evergraph.graph import SaveableObject, SaveSpec, Tensor, TensorSpec, Trackable, apply_op, dtypes


class SaveablePosition(SaveableObject):
    def __init__(self, resource: Tensor, name: str, key: str) -> None:
        position = apply_op("OptionalGetValue", [apply_op("SerializeIterator", [resource])], **_POSITION)
        super().__init__(resource, [SaveSpec(position[0], "", key)], name)

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        return apply_op(
            "DeserializeIterator", [self.op, apply_op("OptionalFromValue", [list(restored_tensors)])]
        )


_POSITION = elements.output_attrs(TensorSpec([None], dtypes.int64))


class TrackableIterator(Trackable):
    """An iterator whose position `tf.train.Checkpoint` saves."""

    _iterator_resource: Tensor

    def _gather_saveables_for_checkpoint(self) -> Mapping[str, Callable[..., SaveableObject]]:
        return {"ITERATOR": lambda name: SaveablePosition(self._iterator_resource, name, name)}
