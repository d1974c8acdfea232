"""The line of the user's program that is running now."""

from __future__ import annotations

import linecache
import os
import sys
from typing import NamedTuple

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_PLUMBING = (_PACKAGE, os.path.join(os.path.dirname(os.__file__), "contextlib.py"))


class Origin(NamedTuple):
    file: str
    line: int
    function: str
    function_line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def source(self) -> str:
        return linecache.getline(self.file, self.line).strip()


def user_line() -> Origin:
    """The innermost frame outside evergraph and standalone Keras."""
    frame = sys._getframe(1)
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_PLUMBING)
        or str(frame.f_globals.get("__name__")).startswith("keras.")
    ):
        frame = frame.f_back
    code = frame.f_code
    return Origin(code.co_filename, frame.f_lineno, code.co_name, code.co_firstlineno)
