"""What the checker reports."""

from __future__ import annotations

import enum
from dataclasses import dataclass


class Verdict(enum.StrEnum):
    MISSING = "missing"  # evergraph lacks a TensorFlow name or op
    BROKEN = "broken"  # something else fails on today's Python or libraries
    UNREADABLE = "unreadable"
    SHIMMED = "shimmed"
    NOTE = "note"  # it may fail, depending on the path taken or on what is installed

    @property
    def is_failure(self) -> bool:
        return self not in (Verdict.SHIMMED, Verdict.NOTE)


@dataclass(frozen=True)
class Finding:
    """In a notebook, `line` counts within `cell`. A stored graph has no lines."""

    verdict: Verdict
    name: str
    problem: str
    repair: str
    file: str = ""
    cell: int | None = None
    line: int | None = None

    @property
    def where(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.file}{cell}" + ("" if self.line is None else f":{self.line}")
