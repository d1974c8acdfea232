"""How objects other than variables put their state into checkpoints."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from evergraph.graph.dtypes import DType
from evergraph.graph.tensor import Tensor

T = TypeVar("T")


class SaveSpec:
    """One tensor to save under the key `name`, as the slice `slice_spec` of it or, with "", the whole.

    `tensor` may be a function that builds it, and then `dtype` is needed.
    """

    def __init__(
        self, tensor: Any, slice_spec: str, name: str, dtype: DType | None = None, device: str | None = None
    ) -> None:
        if callable(tensor) and dtype is None:
            raise AssertionError(f"The SaveSpec {name} has a callable tensor, so it needs a dtype.")
        self._tensor = tensor
        self.slice_spec = slice_spec
        self.name = name
        self.dtype = dtype or tensor.dtype
        self.device = getattr(tensor, "device", "") if device is None else device

    @property
    def tensor(self) -> Any:
        return self._tensor() if callable(self._tensor) else self._tensor


class SaveableObject:
    """Tensors to save, and a way to put them back. A Saver finds it in `GraphKeys.SAVEABLE_OBJECTS`."""

    # A variable that this stores whole, in another form. A saver with both saves both, and restores this.
    stands_for: object = None

    def __init__(self, op: Any, specs: Sequence[SaveSpec], name: str) -> None:
        self.op = op
        self.specs = specs
        self.name = name

    @property
    def device(self) -> str:
        return self.specs[0].device

    def restore(self, restored_tensors: Sequence[Tensor], restored_shapes: Sequence[Any] | None) -> Any:
        """An op that takes on one tensor for each spec. The shapes are given if the saver may reshape."""
        raise NotImplementedError(f"{type(self).__name__} is a SaveableObject that lacks restore().")


class Trackable:
    """An object that `tf.train.Checkpoint` finds by its place among other objects, not by any name.

    The methods only describe the present. A checkpoint asks again whenever it saves or restores, so
    variables that are made after `restore()` get their values with no bookkeeping here.
    """

    _self_setattr_tracking = True

    def _trackable_children(self) -> Mapping[str, Any]:
        """Variables, trackables, and lists and dicts of them, by name. Other values are ignored."""
        return vars(self).get("_self_tracked", {})

    def _track_trackable(self, trackable: T, name: str, overwrite: bool = False) -> T:
        """Save `trackable` under `name`, whether or not an attribute holds it."""
        tracked = vars(self).setdefault("_self_tracked", {})
        if not overwrite and tracked.get(name, trackable) is not trackable:
            raise ValueError(
                f"Called _track_trackable() with name={name!r}, which is taken. Pass overwrite=True."
            )
        tracked[name] = trackable
        return trackable

    def _trackable_slots(self) -> Iterable[tuple[Any, str, Any]]:
        """An optimizer's (variable, slot name, slot variable). A slot is saved if its variable is."""
        return ()

    def _gather_saveables_for_checkpoint(self) -> Mapping[str, Callable[..., SaveableObject]]:
        """State that no variable holds. Each function takes the checkpoint key as `name`."""
        return {}


class NoDependency:
    """Assigning this to an attribute assigns `value`, and leaves it out of the owner's checkpoints."""

    def __init__(self, value: object) -> None:
        self.value = value


@contextlib.contextmanager
def no_automatic_dependency_tracking_scope(obj: Trackable) -> Iterator[None]:
    """What the block assigns to attributes of `obj` is left out of its checkpoints and its weights."""
    before, vars(obj)["_self_setattr_tracking"] = obj._self_setattr_tracking, False
    try:
        yield
    finally:
        vars(obj)["_self_setattr_tracking"] = before


class AutoTrackable(Trackable):
    """A trackable whose children are its attributes, but for those whose names start with `_self_`."""

    def __setattr__(self, name: str, value: Any) -> None:
        # As in TensorFlow, even a property without a setter can be given the value that it has.
        kind = getattr(type(self), name, None)
        if isinstance(kind, property) and kind.fset is None and getattr(self, name) is value:
            return
        if isinstance(value, NoDependency):
            value = self._no_dependency(value.value)
        elif not self._self_setattr_tracking:
            self._no_dependency(value)
        super().__setattr__(name, value)

    def _no_dependency(self, value: Any) -> Any:
        """Keep `value` out of checkpoints, under whichever attribute it is stored."""
        vars(self).setdefault("_self_untracked", []).append(value)
        return value

    def _trackable_children(self) -> Mapping[str, Any]:
        untracked = set(map(id, vars(self).get("_self_untracked", ())))
        attributes = vars(self).items()
        return dict(super()._trackable_children()) | {
            key: value
            for key, value in attributes
            if not (key.startswith("_self_") or id(value) in untracked)
        }
