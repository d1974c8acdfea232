"""Telling the user of a shim, once, at the line of theirs that needed it."""

from __future__ import annotations

import itertools
import os
import traceback
import warnings
from typing import TextIO

from evergraph.legacy.callers import is_shim_or_import, outside_frame
from evergraph.legacy.project import is_library
from evergraph.legacy.shims.rows import Kind, Shim

_SHIMS = os.path.join(os.path.dirname(__file__), "")
_reported: set[str] = set()


class ShimWarning(UserWarning):
    """A program used something that its library has removed, and evergraph supplied it."""


def tell(message: str) -> None:
    if message in _reported:
        return
    frame = outside_frame()
    if not is_library(frame.f_code.co_filename):  # What a library does is not the user's to repair.
        _reported.add(message)
        warnings.warn_explicit(message, ShimWarning, frame.f_code.co_filename, frame.f_lineno)


def removed(what: str, repair: str, fate: str = "was removed") -> None:
    tell(f"{what} {fate}, and evergraph supplies it. Today it is {repair}.")


def report(shim: Shim) -> None:
    if shim.kind in (Kind.CALL, Kind.RESULT):
        tell(f"This form of {shim.name} was removed, and evergraph supplies it. Today: {shim.repair}.")
    else:
        removed(shim.name, shim.repair, shim.fate)


def show_warnings_at_callers() -> None:
    """A library's warning names the line that called it. Where that is a shim's, show the shim's caller."""
    show = warnings.showwarning

    def showwarning(
        message: Warning | str,
        category: type[Warning],
        filename: str,
        lineno: int,
        file: TextIO | None = None,
        line: str | None = None,
    ) -> None:
        if filename.startswith(_SHIMS):
            frames = (frame for frame, _ in traceback.walk_stack(None))
            behind = itertools.dropwhile(lambda frame: frame.f_code.co_filename != filename, frames)
            if caller := next(itertools.filterfalse(is_shim_or_import, behind), None):
                filename, lineno = caller.f_code.co_filename, caller.f_lineno
        show(message, category, filename, lineno, file, line)

    warnings.showwarning = showwarning
