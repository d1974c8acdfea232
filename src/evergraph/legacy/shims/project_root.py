"""Modules in the folders above a script, as far up as the project's root.

Their authors had that folder on the path through an IDE, PYTHONPATH or `pip install -e .`.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

from evergraph.legacy import callers, era
from evergraph.legacy.hook import is_probe
from evergraph.legacy.project import folders_above, has_code, is_library
from evergraph.legacy.shims.reporting import tell


class ProjectRootFinder:
    """It is asked last, so nothing that is installed gets hidden."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None or is_probe() or era.is_being_decided():
            return None
        frame = callers.outside_frame()
        if is_library(frame.f_code.co_filename) or not callers.is_old(frame) or callers.is_in_try(frame):
            return None
        entry = era.of_process().entry
        above = folders_above(entry.parent if entry else Path.cwd(), era.of_process().root)
        if (folder := next((each for each in above if has_code(each / name)), None)) is None:
            return None
        tell(f"{name} is in {folder}, which evergraph adds to sys.path. Put that folder in PYTHONPATH.")
        sys.path.append(str(folder))
        return importlib.util.find_spec(name)
