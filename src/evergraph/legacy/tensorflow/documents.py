"""The release of TensorFlow that a project's requirements or its README name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from evergraph.legacy.tensorflow.release import LATEST, OLDEST, Release, Verdict

_REQUIREMENTS = re.compile(r"(?i).*requirements.*\.txt|setup\.(py|cfg)|environment.*\.ya?ml|Pipfile")
_README = re.compile(r"(?i)readme(\.(md|markdown|rst|txt))?")
_MOST_BYTES = 1 << 20
_MENTION = re.compile(
    r"""(?ix) (?<![-\w]) (?: tensorflow (?:[-_][cg]pu)? | tf (?=[ ]*[rv]?\d) )
    (?: \]\([^)\s]*\) )?  # the rest of a Markdown link
    (?P<between> (?: [-\s:,*`"'(\[_=~<>\u2265] | version | release | [rv](?=\d) ){0,20}? )
    (?P<major>[012]) \. (?P<minor> 1?x | 1?\d (?!\d) ) (?:\.[\w*]+)? (?= (?P<after> .{0,30} ) )"""
)
_OPEN_END = re.compile(
    r"(?i)^[\s*`)\]]*(\+|,\s*[12]\.\d|,?\s*\(?(or|and|to|-|~|/)\s*(later|higher|above|newer|greater|up|[rv]?\d))"
)
_UPPER_BOUND = re.compile(r"^\s*,\s*(<=?)\s*([012])\.(\d+)")


def _release_meant(mention: re.Match[str]) -> Release:
    """The last release that a mention allows."""
    relation, major, minor = mention["between"], mention["major"], mention["minor"]
    if bound := _UPPER_BOUND.match(mention["after"]):
        relation, major, minor = bound.groups()
    if "x" in minor.lower() or re.search("[>\u2265]", relation) or _OPEN_END.match(mention["after"]):
        return LATEST
    is_excluded = "<" in relation and "=" not in relation
    release = Release(int(major), int(minor) - is_excluded)
    return OLDEST if release < (1, 0) else min(release, LATEST)


def _text_of(path: Path) -> str:
    """Only ASCII matters here, which dropping zero bytes also gets from UTF-16, as PowerShell writes it."""
    try:
        with path.open("rb") as file:
            return file.read(_MOST_BYTES).replace(b"\0", b"").decode(errors="replace")
    except OSError:
        return ""


def requirement_lines(folder: Path) -> Iterator[str]:
    for path in folder.glob("*"):
        if _REQUIREMENTS.fullmatch(path.name):
            yield from (line.partition("#")[0] for line in _text_of(path).splitlines())


def _verdicts(folder: Path, names: re.Pattern[str]) -> Iterator[Verdict]:
    for path in sorted(folder.glob("*")):
        if names.fullmatch(path.name) and path.is_file():
            for line in _text_of(path).splitlines():
                text = line if names is _README else line.partition("#")[0]
                for mention in _MENTION.finditer(text):
                    yield Verdict(_release_meant(mention), f"its {path.name} says so")


def documented_release(folder: Path, root: Path) -> Verdict | None:
    """The latest that the requirements, or else the README, name. The nearest folder up to `root` counts."""
    for place in (folder, *(above for above in folder.parents if above.is_relative_to(root))):
        for names in (_REQUIREMENTS, _README):
            if verdict := max(_verdicts(place, names), default=None):
                return verdict
    return None
