"""The `imp` module, for source files."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import sys
from importlib import reload as reload
from types import ModuleType
from typing import Any

PY_SOURCE, PKG_DIRECTORY = 1, 5
new_module = ModuleType


def load_source(name: str, pathname: str, file: Any = None) -> ModuleType:
    loader = importlib.machinery.SourceFileLoader(name, pathname)
    spec = importlib.util.spec_from_file_location(name, pathname, loader=loader)
    assert spec
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def find_module(name: str, path: list[str] | None = None) -> tuple[Any, str, tuple[str, str, int]]:
    spec = importlib.machinery.PathFinder.find_spec(name, path)
    if spec and spec.submodule_search_locations:
        return None, spec.submodule_search_locations[0], ("", "", PKG_DIRECTORY)
    if spec is None or spec.origin is None:
        raise ImportError(f"No module named {name!r}", name=name)
    return open(spec.origin, "rb"), spec.origin, (".py", "r", PY_SOURCE)


def load_module(name: str, file: Any, pathname: str, description: tuple[str, str, int]) -> ModuleType:
    return load_source(name, f"{pathname}/__init__.py" if description[2] == PKG_DIRECTORY else pathname)
