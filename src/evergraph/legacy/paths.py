"""Modules for TensorFlow's internal paths, which hand out the same objects as the public names."""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from evergraph.legacy.path_table import GENERATED, PATHS
from evergraph.platform import patches


@functools.cache
def _table() -> dict[str, str]:
    """Each path with its sources. The packages above the listed modules have none."""
    table = {}
    for key, sources in PATHS.items():
        package, _, modules = key.partition(":")
        for module in modules.split():
            path = f"{package}.{module}".lstrip(".")
            table[path] = sources.replace("*", module)
            while (path := path.rpartition(".")[0]) and (not path.startswith("contrib") or ".python" in path):
                table.setdefault(path, "")
    return table


def _load(source: str) -> ModuleType:
    from evergraph.legacy.hook import module_for

    is_public = source.partition(".")[0] == "tf"
    return (
        module_for("tensorflow" + source[2:]) if is_public else importlib.import_module(f"evergraph.{source}")
    )


class _View(ModuleType):
    def __init__(self, path: str, sources: list[str]) -> None:
        super().__init__(f"tensorflow.{path}")
        self.__path__ = []
        self.__spec__ = ModuleSpec(self.__name__, None, is_package=True)
        self._path = path
        patches.NAMESPACES[path] = vars(self)
        self._sources = [source for source in sources if "=" not in source]
        self._renamed = dict(source.split("=") for source in sources if "=" in source)

    def _modules(self) -> Iterator[ModuleType]:
        return (_load(source) for source in self._sources if source != GENERATED)

    def __dir__(self) -> list[str]:
        return sorted({*self._renamed, *(name for module in self._modules() for name in dir(module))})

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [each for each in dir(self) if not each.startswith("_")]
        if child := internal_module(f"{self._path}.{name}"):
            return child
        if name in self._renamed:
            source, _, new_name = self._renamed[name].partition(":")
            return getattr(_load(source), new_name)
        for module in () if name.startswith("__") else self._modules():
            # Many of TensorFlow's private names are evergraph's own without the underscore or the version.
            for spelling in dict.fromkeys([name, name.removeprefix("_"), name.removesuffix("_v1")]):
                if hasattr(module, spelling):
                    return getattr(module, spelling)
        if GENERATED in self._sources and not name.startswith("__"):
            with contextlib.suppress(AttributeError):
                return _load("ops.raw").builder_by_snake_name(name)
        raise AttributeError(
            f"module '{self.__name__}' has no attribute '{name}': evergraph does not have it"
        )


@functools.cache
def internal_module(path: str) -> ModuleType | None:
    """The module for a path under `tensorflow`, such as `python.ops.array_ops`, if the table has it."""
    sources = _table().get(path)
    if sources is None:
        return None
    return importlib.import_module(sources[1:]) if sources.startswith("=") else _View(path, sources.split())
