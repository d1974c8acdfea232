"""Tables that modules fill as they are imported, for modules that are imported only when they are needed."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

V = TypeVar("V")


class Registry(dict[str, V]):
    """Looking up an absent key for which `is_expected` holds imports `modules` until one of them adds it."""

    def __init__(self, modules: Sequence[str], is_expected: Callable[[Any], object]) -> None:
        self._modules, self._is_expected = modules, is_expected

    def has_loaded(self, key: object) -> bool:
        return super().__contains__(key)

    def __contains__(self, key: object) -> bool:
        if dict.__contains__(self, key):
            return True
        for module in self._modules if self._is_expected(key) else ():
            importlib.import_module(module)
            if self.has_loaded(key):
                return True
        return False

    def __missing__(self, key: str) -> V:
        if key not in self:
            raise KeyError(key)
        return self[key]

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> Any:
        """The keys of every module, loaded or not."""
        for module in self._modules:
            importlib.import_module(module)
        return super().keys()
