"""The names that version 2 shares with version 1, which `tools/record_compat_v2.py` lists in shared.tsv.

Each is looked up under `tf` at its first use, so a name that version 1 gains is in version 2 at once.
"""

from __future__ import annotations

import functools
import importlib.resources
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

from evergraph import tf
from evergraph.tf._lazy import _loaded, lazy_names


@functools.cache
def _table() -> dict[str, dict[str, str]]:
    """For each of our namespaces, the version 1 path of each name."""
    table = {}
    for line in importlib.resources.files(__package__).joinpath("shared.tsv").read_text().splitlines():
        namespace, *entries = line.split()
        pairs = (entry.partition("=") for entry in entries)
        same_place = namespace.split(".")[1:]
        table[f"evergraph.tf.compat.{namespace}"] = {
            name: path or ".".join([*same_place, name]) for name, _, path in pairs
        }
    return table


def _in_version_1(path: str) -> Any:
    return functools.reduce(getattr, path.split("."), tf)


def _exists(path: str) -> bool:
    try:
        _in_version_1(path)
    except AttributeError:
        return False
    return True


def _under(package: str) -> list[str]:
    return [each for each in _table() if f"{each}.".startswith(f"{package}.")]


def _all_shared(package: str) -> ModuleType | None:
    """A namespace with nothing of its own needs no file. It exists if one of its names does."""
    if not any(_exists(path) for each in _under(package) for path in _table()[each].values()):
        return None
    module = sys.modules[package] = module_from_spec(ModuleSpec(package, None, is_package=True))
    module.__doc__ = f"`{package.removeprefix('evergraph.')}`."
    vars(module)["__getattr__"] = shared_names(package)
    return module


def shared_names(package: str) -> Callable[[str], Any]:
    """`lazy_names`, and then the shared names of this namespace and the namespaces under it."""
    find_own, loaded = lazy_names(package), _loaded(sys.modules[package])
    loaded.pop("shared_names", None)
    own_names, paths = loaded["__dir__"], _table().get(package, {})

    def listed() -> list[str]:
        children = {each[len(package) + 1 :].partition(".")[0] for each in _under(package)}
        present = (name for name in {*paths, *children} if name and hasattr(sys.modules[package], name))
        return sorted({*present, *own_names()})

    def find(name: str) -> Any:
        if name == "__all__":
            return [each for each in listed() if not each.startswith("_")]
        try:
            return find_own(name)
        except AttributeError:
            if name in paths and _exists(paths[name]):
                loaded[name] = _in_version_1(paths[name])
            elif module := _all_shared(f"{package}.{name}"):
                loaded[name] = module
            else:
                raise
        return loaded[name]

    loaded["__dir__"] = listed
    return find
