"""Names that a namespace loads at their first use, so that importing it stays quick."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

# Asked for a path under `tf` that nothing else has. The import hook adds TensorFlow's internal modules.
FALLBACKS: list[Callable[[str], Any]] = []


def lazy_names(package: str, **homes: str) -> Callable[[str], Any]:
    """A module `__getattr__` that finds submodules, and each name of `homes` in the module given for it.

    It also makes `dir()` and `import *` see the names that have not loaded yet.
    """
    public = package.removeprefix("evergraph.")

    namespace = sys.modules[package]
    # Only a package can have modules under it, and TensorFlow's internal paths go through any namespace.
    folders = vars(namespace).setdefault("__path__", [])

    def listed() -> list[str]:
        children = (each.name for each in pkgutil.iter_modules(folders))
        return sorted({*vars(namespace), *homes, *children} - {"lazy_names"})

    def find(name: str) -> Any:
        if name == "__all__":
            return [each for each in listed() if not each.startswith("_")]
        if name in homes:
            setattr(namespace, name, getattr(importlib.import_module(homes[name]), name))
            return vars(namespace)[name]
        if folders and name.isidentifier() and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        for fallback in FALLBACKS:
            if found := fallback(f"{public}.{name}".removeprefix("tf.")):
                return found
        shown = public.replace("tf", "tensorflow", 1)
        raise AttributeError(
            f"module '{shown}' has no attribute '{name}': evergraph does not have {public}.{name}"
        )

    vars(namespace)["__dir__"] = listed
    return find
