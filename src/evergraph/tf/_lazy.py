"""Names that a namespace loads at their first use, so that importing it stays quick."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable
from typing import Any

# Asked for a path under `tf` that nothing else has. The import hook adds TensorFlow's internal modules.
FALLBACKS: list[Callable[[str], Any]] = []


def lazy_names(package: str, **homes: str) -> Callable[[str], Any]:
    """A module `__getattr__` that finds submodules, and each name of `homes` in the module given for it."""
    public = package.removeprefix("evergraph.")

    def find(name: str) -> Any:
        namespace = sys.modules[package]
        if name in homes:
            setattr(namespace, name, getattr(importlib.import_module(homes[name]), name))
            return vars(namespace)[name]
        if (
            "__path__" in vars(namespace)
            and name.isidentifier()
            and importlib.util.find_spec(f"{package}.{name}")
        ):
            return importlib.import_module(f"{package}.{name}")
        for fallback in FALLBACKS:
            if found := fallback(f"{public}.{name}".removeprefix("tf.")):
                return found
        shown = public.replace("tf", "tensorflow", 1)
        raise AttributeError(
            f"module '{shown}' has no attribute '{name}': evergraph does not have {public}.{name}"
        )

    return find
