"""The requirements that a project declares, in any of the usual files. None of them is run."""

from __future__ import annotations

import ast
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from evergraph.legacy.reachable import MAX_SOURCE_BYTES, read_sources

_NAME = r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?"
_LINE = re.compile(
    rf"(?:[-*] +)?(?:[\w-]+::)?({_NAME}) *(?:\[[^\]]*\])? *(?:$|(?=[ \t=<>~!(@;]))(.*)", re.ASCII
)
_EGG = re.compile(rf"#egg=({_NAME})", re.ASCII)
# As conda, `pip list` and people write it: numpy=1.15.4=py36_0, numpy 1.15.4, numpy (1.15.4).
_BARE_VERSION = re.compile(r"[\s(=]*v?(\d+(?:\.\d+)*)")
_OTHER_INDEX = re.compile(r"^\s*(-i|-f|--(extra-)?index-url|--find-links)\b", re.MULTILINE)
_FROM_CONDA = re.compile(r"^\S+=\S+=\S+|^# (packages in environment|This file may be used)", re.MULTILINE)
# Only a whole line or a quoted piece is a command, since words after one in a sentence are no packages.
_PIP_COMMAND = re.compile(
    r"(?:^|`|&&)[ \t>$!%]*(?:RUN +)?(?:sudo +)?(?:python[\d.]* +-m +)?pip[\d.]* +install +([^`&#;|\n]+)",
    re.MULTILINE,
)
_PLAIN_OPTIONS = {"-q", "--quiet", "-U", "--upgrade", "--user", "--no-cache-dir"}


class Declared(NamedTuple):
    """`is_on_pypi` says that the project itself had pip look this name up there."""

    name: str
    versions: SpecifierSet
    is_on_pypi: bool


def _versions(text: str) -> SpecifierSet:
    text = re.split(r";|\s--|\\", text)[0]
    if bare := _BARE_VERSION.match(text):
        return SpecifierSet(f"=={bare[1]}")
    try:
        return SpecifierSet(text.strip(" \t()"))
    except InvalidSpecifier:
        return SpecifierSet()


def _from_lines(lines: Iterable[object], is_on_pypi: bool) -> Iterator[Declared]:
    for line in (re.sub(r"(^|\s)#.*", "", str(line)).strip() for line in lines):
        if egg := _EGG.search(line):
            yield Declared(canonicalize_name(egg[1]), SpecifierSet(), False)
        elif found := _LINE.fullmatch(line):
            yield Declared(
                canonicalize_name(found[1]), _versions(found[2]), is_on_pypi and "@" not in found[2]
            )


def _text_of(path: Path) -> str:
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise ValueError(f"it is larger than {MAX_SOURCE_BYTES >> 20} MB")
    data = path.read_bytes()
    return data.decode(json.detect_encoding(data), "replace")  # PowerShell's `>` writes UTF-16.


def _from_list(path: Path) -> Iterator[Declared]:
    text = _text_of(path)
    return _from_lines(text.splitlines(), not (_OTHER_INDEX.search(text) or _FROM_CONDA.search(text)))


def _from_environment(path: Path) -> Iterator[Declared]:
    for entry in yaml.safe_load(_text_of(path)).get("dependencies") or ():
        is_pip = isinstance(entry, dict)
        lines = (entry.get("pip") or ()) if is_pip else [entry]
        yield from _from_lines((line for line in lines if isinstance(line, str)), is_pip)


def _from_pipfile(path: Path) -> Iterator[Declared]:
    for name, wanted in tomllib.loads(_text_of(path)).get("packages", {}).items():
        details = wanted if isinstance(wanted, dict) else {"version": wanted}
        yield from _from_lines(
            [f"{name} {details.get('version', '')}"], details.keys() <= {"version", "extras"}
        )


def _from_setup(path: Path) -> Iterator[Declared]:
    """The strings given as `install_requires`, directly or through variables."""
    (source,) = read_sources(path)
    if source.tree is None:
        raise ValueError("it is not Python")
    nodes = list(ast.walk(source.tree))
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    pending = [
        node.value for node in nodes if isinstance(node, ast.keyword) and node.arg == "install_requires"
    ]
    while pending:
        match pending.pop():
            case ast.Constant(str(text)):
                yield from _from_lines(text.splitlines(), True)
            case ast.Name(name) if name in assigned:
                pending.append(assigned.pop(name))
            case ast.List(items) | ast.Tuple(items):
                pending += items
            case ast.BinOp(left, ast.Add(), right):
                pending += [left, right]


def installed_by_commands(path: Path) -> Iterator[Declared]:
    """What a README, a notebook, a Dockerfile or a shell script gives to `pip install`."""
    name = path.name.lower()
    if name.endswith(".ipynb"):
        text = "\n".join(cell.magics for cell in read_sources(path))
    elif name.startswith(("readme", "dockerfile")) or name.endswith(".sh"):
        text = _text_of(path)
    else:
        return
    for command in _PIP_COMMAND.findall("\n".join(text.splitlines()).replace("\\\n", " ")):
        words = [word.strip("\"'") for word in command.split()]
        # Another option may take a value, or name another index.
        if {word for word in words if word.startswith("-")} <= _PLAIN_OPTIONS:
            yield from _from_lines((word for word in words if not word.startswith("-")), True)


def declared_in(path: Path) -> list[Declared]:
    """Nothing, unless the file's name says that it lists requirements."""
    name = path.name.lower()
    if name.endswith(".txt") and ("require" in name or path.parent.name == "requirements"):
        return list(_from_list(path))
    if name.endswith((".yml", ".yaml")) and name.startswith(("environment", "conda", "env.")):
        return list(_from_environment(path))
    return list({"pipfile": _from_pipfile, "setup.py": _from_setup}.get(name, lambda path: ())(path))
