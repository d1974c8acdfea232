"""Putting shims in place as their libraries are imported."""

from __future__ import annotations

import functools
import importlib
import pkgutil
import sys
import warnings
from collections import defaultdict
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FrameType, ModuleType
from typing import Any

from evergraph.legacy import callers
from evergraph.legacy.callers import Purpose
from evergraph.legacy.hook import is_probe
from evergraph.legacy.shims import rewriting, stand_ins, subscripts, vendored
from evergraph.legacy.shims.file_case import OtherCaseFinder
from evergraph.legacy.shims.project_root import ProjectRootFinder
from evergraph.legacy.shims.reporting import report, show_warnings_at_callers
from evergraph.legacy.shims.rows import Kind, Shim
from evergraph.legacy.shims.table import ADAPTERS, NOT_EXPORTED, OLD_PROTOC, SHIMS
from evergraph.legacy.watching import after_import

_MODULES = {shim.name: shim for shim in SHIMS if shim.kind is Kind.MODULE}
_PLATFORMS = {"google.colab"}
_NAMESPACES = {"scikits"}  # It only held other packages.


def _adapt(adapter: str, module: ModuleType) -> None:
    pkgutil.resolve_name(adapter)(module)


def _imports_all(frame: FrameType) -> bool:
    return callers.is_old(frame) and callers.purpose(frame) is Purpose.IMPORT_ALL


def _add_names(module: ModuleType, shims: dict[str, Shim]) -> None:
    own = vars(module).get("__getattr__")

    def todays(name: str) -> Any:
        if own is None:
            message = f"module {module.__name__!r} has no attribute {name!r}"
            raise AttributeError(message, name=name, obj=module)
        return own(name)

    # `callers` knows a proxy by this name, and so sees past this frame.
    def __getattr__(name: str) -> Any:
        if name not in shims or not callers.wants_removed_name(frame := callers.calling_frame(1)):
            return todays(name)
        try:
            with warnings.catch_warnings(action="ignore"):
                return todays(name)
        except AttributeError:
            shim = shims[name]
        if shim.kind is Kind.MODULE:
            return importlib.import_module(shim.name)
        if callers.purpose(frame) is not Purpose.IMPORT_ALL:
            report(shim)
        return shim.load()

    def exported(names: Sequence[str]) -> Sequence[str]:
        removed = (name for name, shim in shims.items() if shim.kind is Kind.NAME)
        return [name for name in (*names, *removed) if name not in NOT_EXPORTED[module.__name__]]

    vars(module)["__getattr__"] = __getattr__
    if module.__name__ in NOT_EXPORTED:
        stand_ins.vary(module, "__all__", _imports_all, exported)


def _apply(shims: list[Shim], module: ModuleType) -> None:
    if names := {shim.attribute: shim for shim in shims if shim.kind in (Kind.NAME, Kind.MODULE)}:
        _add_names(module, names)
    if any(shim.kind is Kind.MODULE for shim in shims):
        # Only a package can have submodules, and some old packages are plain modules today.
        vars(module).setdefault("__path__", [])
    changed = defaultdict(list)
    for shim in shims:
        if shim.kind in (Kind.CALL, Kind.RESULT):
            changed[shim.name].append(shim)
        elif shim.kind is Kind.METHOD and (owner := getattr(module, str(shim.class_name), None)):
            stand_ins.add_method(owner, shim)
        elif shim.kind is Kind.REFUSED:
            stand_ins.restore_property(getattr(module, str(shim.class_name)), shim)
    for same in changed.values():
        if same[0].class_name is None:
            stand_ins.change_function(module, same)
        elif owner := getattr(module, same[0].class_name, None):
            stand_ins.change_method(owner, same)


class _MissingModules:
    """The last finder, so it is asked only for what nobody else has."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        if name not in _MODULES and name not in _NAMESPACES and not self._is_dropped_copy(name):
            return None
        if name in _NAMESPACES and is_probe():
            return None
        # Today's code that can do without the module is left to, and so is code that asks where it runs.
        frame = callers.outside_frame()
        if (name in _PLATFORMS or not callers.is_old(frame)) and (is_probe() or callers.is_in_try(frame)):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def _is_dropped_copy(self, name: str) -> bool:
        if name in vendored.FOLDERS or name in vendored.COPIES:
            return True
        # A copy that the library still has is not mixed with modules of another release.
        spec = getattr(sys.modules.get(vendored.copy_in(name) or ""), "__spec__", None)
        if spec is None or spec.loader is not self or (shim := vendored.shim_for(name)) is None:
            return False
        try:
            shim.load()
        except ModuleNotFoundError:  # `from package import name` asks here for plain names too.
            return False
        return True

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if (shim := _MODULES.get(name) or vendored.shim_for(name)) is None:
            return  # A namespace or a folder of copies has no names of its own.
        source = shim.load()
        if vendored.copy_in(name) in (None, name):
            report(shim)
        # A module that was made private, as `nmf` became `_nmf`, still has what its package does not export.
        private = vars(source).get(f"_{shim.attribute.rstrip('_')}")

        def __getattr__(name: str) -> object:
            if name == "__all__":
                return getattr(source, name, None) or [each for each in vars(source) if each[0] != "_"]
            if name.startswith("__") and name != "__version__":
                raise AttributeError(name)
            if isinstance(private, ModuleType) and not hasattr(source, name):
                return getattr(private, name)
            return getattr(source, name)

        vars(module)["__getattr__"] = __getattr__


class _OldGeneratedProtos:
    """Gives another loader to the files of old protoc, which go by `NAME_pb2` or, renamed, `NAMEpb`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.endswith(("pb2", "pb")) or name.partition(".")[0] in (
            "tensorflow",
            "tensorboard",
            "google",
            "torch",
        ):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        source = spec.loader.get_data(spec.loader.path)
        if b"serialized_pb=" not in source or b"AddSerializedFile(" in source:
            return None
        report(OLD_PROTOC)
        spec.loader = OLD_PROTOC.load()(name, spec.origin)
        return spec


_FINDER = _MissingModules()


def install() -> None:
    """Nothing is imported here: each shim waits for its library. A second call changes nothing."""
    if _FINDER in sys.meta_path:
        return
    sys.meta_path += [_FINDER, OtherCaseFinder(), ProjectRootFinder()]
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _OldGeneratedProtos())
    subscripts.install()
    show_warnings_at_callers()
    by_module = defaultdict(list)
    for shim in SHIMS:
        if "." in shim.name:
            by_module[shim.module].append(shim)
    for module, shims in by_module.items():
        after_import(module, functools.partial(_apply, shims))
    for module, adapter in ADAPTERS.items():
        after_import(module, functools.partial(_adapt, adapter))
    after_import("IPython.core.interactiveshell", _extend_shell)


def _tensorflow_version(line: str) -> None:
    if line.strip() not in ("", "1", "1.x", "1.15"):
        raise ValueError(f"evergraph is TensorFlow 1.15, so it cannot select version {line.strip()}.")
    print("TensorFlow 1.x selected.")


def _extend_shell(module: ModuleType) -> None:
    """Colab notebooks begin with `%tensorflow_version 1.x`, and cells index arrays as files do."""
    shell_class = module.InteractiveShell
    init_magics = shell_class.init_magics

    def register(shell: Any) -> None:
        shell.register_magic_function(_tensorflow_version, "line", "tensorflow_version")
        shell.ast_transformers.append(rewriting.Cells())

    def init_all_magics(shell: Any) -> None:
        init_magics(shell)
        register(shell)

    shell_class.init_magics = init_all_magics
    if shell_class.initialized():
        register(shell_class.instance())
