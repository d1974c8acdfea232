"""Calling back when a module has been imported, without importing it."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Callback = Callable[[ModuleType], None]
Context = Callable[[], contextlib.AbstractContextManager[None]]

_contexts: dict[str, Context] = {}


class _Loader:
    """Lets the real loader do its work, and then calls back."""

    def __init__(self, loader: Any, callbacks: list[Callback]) -> None:
        self._loader, self._callbacks = loader, callbacks

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self._loader
        with _contexts.get(module.__name__, contextlib.nullcontext)():
            self._loader.exec_module(module)
        for callback in self._callbacks:
            callback(module)


class _Watcher:
    def __init__(self) -> None:
        self.callbacks: dict[str, list[Callback]] = {}
        self.under: dict[str, Callback] = {}
        self._sought: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        callbacks = self.callbacks.get(name, [])
        if inherited := [callback for start, callback in self.under.items() if name.startswith(start)]:
            callbacks = callbacks + inherited
        if not callbacks or name in self._sought:
            return None
        self._sought.add(name)
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._sought.remove(name)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader, callbacks)  # type: ignore[assignment]
        return spec


_WATCHER = _Watcher()


def _watcher() -> _Watcher:
    if _WATCHER not in sys.meta_path:
        sys.meta_path.insert(0, _WATCHER)
    return _WATCHER


def after_import(name: str, callback: Callback) -> None:
    """Call `callback(module)` now if the module is loaded, and else as soon as it is."""
    if name in sys.modules:
        callback(sys.modules[name])
        return
    _watcher().callbacks.setdefault(name, []).append(callback)


def after_imports_under(package: str, callback: Callback) -> None:
    """`after_import` for every module below a package."""
    _watcher().under[f"{package}."] = callback
    for name in [name for name in sys.modules if name.startswith(f"{package}.")]:
        callback(sys.modules[name])


def around_import(name: str, context: Context) -> None:
    """Run the module's code inside `context()`, if it is yet to be imported."""
    if name not in _contexts:
        _contexts[name] = context
        after_import(name, lambda module: None)
