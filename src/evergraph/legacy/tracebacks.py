"""Tracebacks without evergraph's own frames, so that they end at the user's line."""

from __future__ import annotations

import os
import re
import sys
from traceback import print_exception
from types import TracebackType

from evergraph.legacy.python2 import moved

_OF_PYTHON2 = {*moved.BUILTINS, *moved.METHODS, *moved.RENAMED, *moved.MERGED}
# What Python 3 says of code that mixes text and bytes, or takes a view or an iterator for a list.
_PYTHON2_TYPES = re.compile(
    r"""a bytes-like object is required, not 'str'|can't concat str to bytes|\(not "bytes"\) to str"""
    r"|must be str, not bytes|'(map|zip|filter|dict_(keys|values|items))'|'range' object does not"
)
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
# Emitted plans and the import system have no file, and a name in angle brackets instead.
_STANDARD_LIBRARY = (os.path.dirname(os.__file__) + os.sep, "<")


def _users_part(traceback: TracebackType | None) -> TracebackType | None:
    """Leave out evergraph and the libraries that it called, but not the user's callbacks."""
    kept: list[TracebackType] = []
    is_inside = False
    while traceback is not None:
        file = traceback.tb_frame.f_code.co_filename
        is_library = file.startswith(_STANDARD_LIBRARY) or "site-packages" in file
        is_inside = file.startswith(_PACKAGE) or (is_inside and is_library)
        if not is_inside and (kept or file != "<frozen runpy>"):
            kept.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(kept):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback


def _shorten(error: BaseException | None, seen: set[int]) -> None:
    if error is not None and id(error) not in seen:
        seen.add(id(error))
        error.__traceback__ = _users_part(error.__traceback__)
        _shorten(error.__cause__, seen)
        _shorten(error.__context__, seen)


def print_shortened(error: BaseException) -> None:
    _shorten(error, set())
    print_exception(error)


def _has_python2() -> bool:
    return "evergraph.legacy.python2.runtime.namespace" in sys.modules


def install() -> None:
    """Shorten the traceback of an error that ends the program. Errors that it catches stay whole."""
    report = sys.excepthook

    def report_shortened(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        _shorten(error, set())
        if getattr(error, "name", None) in _OF_PYTHON2 and isinstance(
            error, NameError | AttributeError | ImportError
        ):
            error.add_note("Python 2 had this name. If the program was written for it, pass --python 2.")
        elif isinstance(error, TypeError) and _PYTHON2_TYPES.search(str(error)) and not _has_python2():
            error.add_note("Python 2 allowed this. If the program was written for it, pass --python 2.")
        report(kind, error, error.__traceback__)

    sys.excepthook = report_shortened
