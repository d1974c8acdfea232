"""Modules of a project's packages whose files are spelled in another case than their imports.

On Windows and macOS, git does not see a change of case in a file's name. So a clone has the old spelling.
"""

from __future__ import annotations

import dis
import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FrameType, ModuleType

from evergraph.legacy import callers
from evergraph.legacy.hook import is_probe
from evergraph.legacy.project import is_library, module_in_other_case
from evergraph.legacy.shims.reporting import tell


class OtherCaseFinder:
    """Only inside packages: at the top, a project's `Keras.py` would stand in for a missing library."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, last = name.rpartition(".")
        places = (module_in_other_case(Path(folder, last)) for folder in path or () if not is_library(folder))
        place = next(filter(None, places), None)
        if place is None or is_probe():
            return None
        # In `from package import Model`, the name may be meant for a class. Only a module's path is sure.
        frame = callers.outside_frame()
        if callers.is_in_try(frame) or not any(last in each.split(".") for each in _imported_by(frame)):
            return None
        tell(f"The module {last} is spelled {place.name} on disk, and evergraph allows for that. Rename it.")
        return ModuleSpec(name, self, loader_state=f"{package}.{place.name}")  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)


def _imported_by(frame: FrameType) -> list[str]:
    """The module that the frame's current statement names, if that is an import."""
    steps = (each for each in dis.get_instructions(frame.f_code) if each.offset == frame.f_lasti)
    return [each.argval for each in steps if each.opname == "IMPORT_NAME"]
