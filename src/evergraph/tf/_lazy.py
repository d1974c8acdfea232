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

from evergraph.ops.core import DEFINITIONS
from evergraph.ops.raw import builder_by_snake_name, builder_name
from evergraph.platform.left_out import other_route

# For each namespace, the names that load late, each with its module and its name there.
_HOMES: dict[str, dict[str, tuple[str, str]]] = {}
_TYPE_CHECKING_BLOCK = re.compile(r"^if TYPE_CHECKING:\n(?: .*\n|\n)+", re.MULTILINE)


def _loaded(namespace: ModuleType) -> dict[str, Any]:
    return vars(ModuleType)["__dict__"].__get__(namespace)


def _own_name(module: ModuleType) -> str:
    """The import hook gives internal modules TensorFlow's `__name__`."""
    return module.__spec__.name if module.__spec__ else module.__name__


class _DeferringNamespace(ModuleType):
    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        """Programs choose an optimizer by `tf.train.__dict__[name]`, so this has every name."""
        for name in _HOMES[_own_name(self)]:
            getattr(self, name)
        return _loaded(self)

    def __setattr__(self, name: str, value: Any) -> None:
        """An export keeps its name when a submodule of that name is imported, as `arg_scope` does."""
        package = _own_name(self)
        is_child = isinstance(value, ModuleType) and _own_name(value) == f"{package}.{name}"
        if not (is_child and _HOMES[package].get(name, (package,))[0] != package):
            super().__setattr__(name, value)


def _deferred_imports(namespace: ModuleType) -> dict[str, tuple[str, str]]:
    (block,) = _TYPE_CHECKING_BLOCK.findall(inspect.getsource(namespace))
    return {
        alias.asname or alias.name: (statement.module, alias.name)
        for statement in ast.walk(ast.parse(block))
        if isinstance(statement, ast.ImportFrom) and statement.module
        for alias in statement.names
    }


def _imported(module: str, name: str) -> Any:
    return getattr(__import__(module, fromlist=[name]), name)


def lazy_names(package: str, *included: str, **modules: str) -> Callable[[str], Any]:
    """A module `__getattr__` that finds submodules, and each name of `modules` in the module given for it.

    What the namespace imports under `if TYPE_CHECKING:` loads in the same way. `dir()` and `import *` see
    the names that have not loaded yet. Each of `included` is a late `from ... import *`.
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

    # The ways into TensorFlow's internal modules are no part of a public namespace.
    unlisted = {"lazy_names", "python", *(["core", "tools"] if public == "tf" else [])}

    def starred() -> list[str]:
        return [name for module in included for name in importlib.import_module(module).__all__]

    def listed() -> list[str]:
        children = (each.name for each in pkgutil.iter_modules(folders))
        return sorted({*loaded, *homes, *children, *starred()} - unlisted)

    def find(name: str) -> Any:
        if name == "__all__":
            return [each for each in listed() if not each.startswith("_")]
        if name in homes:
            loaded[name] = _imported(*homes[name])
            return loaded[name]
        if folders and name.isidentifier() and importlib.util.find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        for module in () if name.startswith("_") else map(importlib.import_module, reversed(included)):
            if hasattr(module, name):
                loaded[name] = getattr(module, name)
                return loaded[name]
        shown = public.replace("tf", "tensorflow", 1)
        raise AttributeError(
            f"module '{shown}' has no attribute '{name}': evergraph does not have {public}.{name}"
            + other_route(name)
        )

    loaded["__dir__"] = listed
    return find


def _is_defined(op_type: str) -> bool:
    if op_type not in DEFINITIONS:
        import evergraph.all_ops
    return op_type in DEFINITIONS


def op_builders(package: str, op_types: str) -> Callable[[str], Any]:
    """The `__getattr__` of a `gen_*_ops` module, which has each op as `MaxPoolGrad` and `max_pool_grad`.

    An op that evergraph does not define is absent. Imports under `if TYPE_CHECKING:` come first.
    """
    loaded = _loaded(sys.modules[package])
    del loaded["op_builders"]
    find_other, other_names = lazy_names(package), loaded["__dir__"]
    spellings = {name: op_type for op_type in op_types.split() for name in (op_type, builder_name(op_type))}

    def listed() -> list[str]:
        return sorted({*other_names(), *(name for name in spellings if _is_defined(spellings[name]))})

    def find(name: str) -> Any:
        if name == "__all__":
            return [each for each in listed() if not each.startswith("_")]
        if name in spellings and name not in _HOMES[package] and _is_defined(spellings[name]):
            return builder_by_snake_name(name, spellings.values())
        return find_other(name)

    loaded["__dir__"] = listed
    return find
