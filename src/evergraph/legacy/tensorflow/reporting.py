"""Saying, once, that a program got something from an earlier TensorFlow."""

from __future__ import annotations

import warnings

from evergraph.legacy import era
from evergraph.legacy.callers import outside_frame
from evergraph.legacy.project import is_library
from evergraph.legacy.shims.reporting import ShimWarning
from evergraph.legacy.tensorflow.release import Release

_reported: set[str] = set()


def is_own_call() -> bool:
    """Whether the program is asking, and not a library, which was told that this is 1.15."""
    return not is_library(outside_frame().f_code.co_filename)


def report(subject: str, last: Release, repair: str, is_older: bool = False) -> None:
    """Warn at the program's line. What a library does is not the user's to repair."""
    if subject in _reported:
        return
    frame = outside_frame()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("evergraph."):
        frame = frame.f_back
    if not is_library(frame.f_code.co_filename):
        _reported.add(subject)
        when = f"{'before' if is_older else 'after'} TensorFlow {last}"
        message = f"{subject} was removed {when}, and evergraph supplies it. Today: {repair}."
        warnings.warn_explicit(message, ShimWarning, frame.f_code.co_filename, frame.f_lineno)


def is_written_for(last: Release) -> bool:
    """Whether the program is for that release or an earlier one."""
    return era.of_process().tensorflow.release <= last


def behaves_as(last: Release) -> bool:
    """`is_written_for`, where the answer changes a result and so must be said."""
    if not is_written_for(last):
        return False
    era.of_process().announce_tensorflow()
    return True
