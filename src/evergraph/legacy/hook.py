"""The import hook: `tensorflow` and its submodules are other names for those of `evergraph.tf`."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from itertools import islice
from traceback import walk_stack
from types import CodeType, ModuleType

from evergraph.legacy.watching import after_imports_under
from evergraph.platform.left_out import other_route

_PUBLIC_NAMESPACE = "evergraph.tf"
_COMMANDS = "tensorflow.python.tools."
# From 1.13 on, Estimator is a package of its own. These two levels of it only lead to `estimator`.
_ABOVE_ESTIMATOR = ("tensorflow_estimator", "tensorflow_estimator.python")


def _resolve(name: str) -> ModuleType | None:
    """The module that a dotted name under `tensorflow` stands for."""
    if name == "tensorflow":
        return importlib.import_module(_PUBLIC_NAMESPACE)
    parent_name, _, leaf = name.rpartition(".")
    if parent_name in _ABOVE_ESTIMATOR:
        return _resolve(name.replace("_estimator", "", 1)) if leaf == "estimator" else None
    if (parent := _resolve(parent_name)) is None:
        return None
    own_name = f"{getattr(parent.__spec__, 'name', '')}.{leaf}"
    if own_name.startswith(_PUBLIC_NAMESPACE) and hasattr(parent, "__path__") and find_spec(own_name):
        return importlib.import_module(own_name)
    # Some attributes are modules from elsewhere: `compat.v1` is the top level again.
    child = getattr(parent, leaf, None)
    return child if isinstance(child, ModuleType) else None


def module_for(name: str) -> ModuleType:
    """What `import name` gives once the hook is installed."""
    if (module := _resolve(name)) is None:
        message = f"No module named {name!r}: evergraph does not have it{other_route(name)}"
        raise ModuleNotFoundError(message, name=name)
    return module


def is_probe() -> bool:
    """Whether `importlib.util.find_spec` is asking, which wants None where an import wants the reason."""
    return any(frame.f_code is find_spec.__code__ for frame, _ in islice(walk_stack(sys._getframe()), 5))


class _AliasImporter:
    """A finder and loader that hands out existing modules, so that none is ever run twice."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in ("tensorflow", "tensorflow_estimator"):
            return None
        # Libraries probe for the top level without wanting it, so that answer imports nothing.
        if name not in ("tensorflow", *_ABOVE_ESTIMATOR):
            if is_probe() and _resolve(name) is None:
                return None
            was_listed = name in sys.modules
            module_for(name)
            if not was_listed and not is_probe():
                # If the name appears during the search, Python runs that module again. Loading lists it.
                sys.modules.pop(name, None)
        if name.startswith(_COMMANDS):  # `python -m` takes no package, and gives the origin as argv[0].
            return ModuleSpec(name, self, origin=module_for(name).__file__)  # type: ignore[arg-type]
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def get_code(self, name: str) -> CodeType | None:
        """For `python -m`."""
        own = module_for(name).__spec__
        return own.loader.get_code(own.name)  # type: ignore[union-attr]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _ABOVE_ESTIMATOR:
            importlib.import_module(f"{module.__name__}.estimator")
            importlib.import_module(_ABOVE_ESTIMATOR[-1])
            return
        # The import system returns whatever is in `sys.modules` afterwards, with its own spec intact.
        sys.modules[module.__name__] = module_for(module.__name__)


def _take_tensorflows_name(module: ModuleType) -> None:
    """An internal module has TensorFlow's `__name__`, by which programs patch, pickle and find it again."""
    parts = module.__name__.split(".")
    if parts[0] == "evergraph" and ("python" in parts or parts[2] == "core"):
        module.__name__ = ".".join(["tensorflow", *parts[2:]])
        # runpy would take a listed module's own loader, which knows it by the other name.
        if not module.__name__.startswith(_COMMANDS):
            sys.modules[module.__name__] = module


_IMPORTER = _AliasImporter()


def install() -> None:
    """Put the hook ahead of every other finder. A second call changes nothing."""
    if _IMPORTER in sys.meta_path:
        return
    if "tensorflow" in sys.modules:
        raise RuntimeError(
            "Another `tensorflow` is already imported. Call evergraph.install() before the first "
            "`import tensorflow`, or use `from evergraph import tf`, which needs no hook."
        )
    sys.meta_path.insert(0, _IMPORTER)
    after_imports_under(_PUBLIC_NAMESPACE, _take_tensorflows_name)
    # TensorBoard adopts any importable `tensorflow` unless this module exists.
    sys.modules.setdefault("tensorboard.compat.notf", ModuleType("tensorboard.compat.notf"))
