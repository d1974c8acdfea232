"""Names that a namespace loads at their first use, so that importing it stays quick."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

# Asked for a path under `tf` that nothing else has. The import hook adds TensorFlow's internal modules.
FALLBACKS: list[Callable[[str], Any]] = []

# For each namespace, the names that load late, each with its module and its name there.
_HOMES: dict[str, dict[str, tuple[str, str]]] = {}
_TYPE_CHECKING_BLOCK = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n|\n)+", re.MULTILINE)


def _loaded(namespace: ModuleType) -> dict[str, Any]:
    return vars(ModuleType)["__dict__"].__get__(namespace)


class _DeferringNamespace(ModuleType):
    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """Programs choose an optimizer by `tf.train.__dict__[name]`, so this has every name."""
        for name in _HOMES[self.__name__]:
            getattr(self, name)
        return _loaded(self)


def _deferred_imports(namespace: ModuleType) -> dict[str, tuple[str, str]]:
    (block,) = _TYPE_CHECKING_BLOCK.findall(inspect.getsource(namespace))
    return {
        alias.asname or alias.name: (statement.module, alias.name)
        for statement in ast.walk(ast.parse(block))
        if isinstance(statement, ast.ImportFrom) and statement.module
        for alias in statement.names
    }


def lazy_names(package: str, **modules: str) -> Callable[[str], Any]:
    """A module `__getattr__` that finds submodules, and each name of `modules` in the module given for it.

    What the namespace imports under `if TYPE_CHECKING:` loads in the same way. `dir()` and `import *` see
    the names that have not loaded yet.
    """
    public = package.removeprefix("evergraph.")

    namespace = sys.modules[package]
    loaded = _loaded(namespace)
    homes = _HOMES[package] = {name: (module, name) for name, module in modules.items()}
    if "TYPE_CHECKING" in loaded:
        del loaded["TYPE_CHECKING"]
        homes |= _deferred_imports(namespace)
        namespace.__class__ = _DeferringNamespace
    # Only a package can have modules under it, and TensorFlow's internal paths go through any namespace.
    folders = loaded.setdefault("__path__", [])

    def listed() -> list[str]:
        children = (each.name for each in pkgutil.iter_modules(folders))
        return sorted({*loaded, *homes, *children} - {"lazy_names"})

    def find(name: str) -> Any:
        if name == "__all__":
            return [each for each in listed() if not each.startswith("_")]
        if name in homes:
            module, own_name = homes[name]
            loaded[name] = getattr(importlib.import_module(module), own_name)
            return loaded[name]
        if folders and name.isidentifier() and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        for fallback in FALLBACKS:
            if found := fallback(f"{public}.{name}".removeprefix("tf.")):
                return found
        shown = public.replace("tf", "tensorflow", 1)
        raise AttributeError(
            f"module '{shown}' has no attribute '{name}': evergraph does not have {public}.{name}"
        )

    loaded["__dir__"] = listed
    return find
