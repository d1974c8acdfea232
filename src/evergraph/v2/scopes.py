"""Name scopes and devices."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any, NoReturn

from evergraph import graph


class name_scope(graph.name_scope):
    """Name new ops under `name`. One such scope can be entered inside itself."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise ValueError(f"name for name_scope must be a string, not {name!r}.")
        super().__init__(name)
        self._open: list[graph.name_scope] = []

    def __enter__(self) -> str:
        scope = graph.name_scope(self.name)
        prefix = scope.__enter__()
        self._open.append(scope)
        return prefix

    def __exit__(self, *error: object) -> None:
        self._open.pop().__exit__(*error)


def device(device_name: Any) -> AbstractContextManager[None]:
    if callable(device_name):
        raise RuntimeError("tf.device does not support functions. tf.compat.v1.device does.")
    return graph.device(device_name)


class DeviceSpec(graph.DeviceSpec):
    """A device name in parts, which never change."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):
            raise AttributeError(f"can't set attribute {name!r} of a DeviceSpec: use replace().")
        super().__setattr__(name, value)

    def parse_from_string(self, spec: str) -> graph.DeviceSpec:
        """A new spec, as from `from_string`."""
        return self.from_string(spec)

    def merge_from(self, dev: graph.DeviceSpec) -> NoReturn:
        raise AttributeError("Version 2's DeviceSpec has no merge_from: use make_merged_spec().")
