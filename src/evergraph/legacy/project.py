"""Which files are the program's own, and which are installed libraries."""

from __future__ import annotations

import functools
import importlib.util
import itertools
import os
import re
import sys
import sysconfig
from pathlib import Path

_INSTALLED = ("site-packages", "dist-packages")
_ROOT_MARKS = (".git", ".hg")
_EVERGRAPH = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")
_FIRST_PYTHON_OF_NUMPY_2 = 9


@functools.cache
def library_folders() -> tuple[str, ...]:
    """Python's own, evergraph's, and those on PYTHONPATH that pip has installed into."""
    folders = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib", "scripts")]
    folders.append(_EVERGRAPH)
    extra = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    folders += [folder for folder in extra if any(Path(folder).glob("*.dist-info"))]
    return tuple(os.path.join(os.path.abspath(folder), "") for folder in folders)


def is_library(path: str) -> bool:
    """Whether a file or a folder was installed, and so is not part of the program."""
    path = os.path.join(os.path.abspath(path), "")
    return path.startswith(library_folders()) or any(f"{os.sep}{name}{os.sep}" in path for name in _INSTALLED)


def root_of(entry: Path) -> Path:
    """The repository that holds `entry`, or else the working folder if that does, or else its own folder."""
    folder = Path(os.path.abspath(entry if entry.is_dir() else entry.parent))
    for above in (folder, *folder.parents):
        if above == Path.home():  # People keep their settings in a repository there.
            break
        if any((above / mark).exists() for mark in _ROOT_MARKS):
            return above
    is_too_wide = Path.cwd() in (Path.home(), Path(Path.cwd().anchor))
    return Path.cwd() if folder.is_relative_to(Path.cwd()) and not is_too_wide else folder


def folders_above(folder: Path, root: Path) -> list[Path]:
    """From the nearest up to `root`. They end at one that another user owns, as `/tmp` is."""
    folder = Path(os.path.abspath(folder))
    above = (each for each in folder.parents if each.is_relative_to(root))
    return list(itertools.takewhile(lambda each: each.stat().st_uid == folder.stat().st_uid, above))


def has_code(place: Path) -> bool:
    """Whether `place`, a path without a suffix, is a module or a folder with modules."""
    return Path(f"{place}.py").is_file() or any(place.glob("*.py")) or any(place.glob("*/*.py"))


def read_source(path: str | Path) -> str:
    """A Python file's text. Its encoding is named in its first lines, however those end."""
    return importlib.util.decode_source(b"\n".join(Path(path).read_bytes().splitlines()) + b"\n")


def module_in_other_case(place: Path) -> Path | None:
    """The one module or package that differs from `place`, a path without a suffix, only in case."""
    files = [*place.parent.glob("*.py"), *(file.parent for file in place.parent.glob("*/__init__.py"))]
    names = {file.stem for file in files if file.stem.lower() == place.name.lower()}
    return place.with_name(names.pop()) if len(names) == 1 and place.name not in names else None


def main_module_file() -> Path | None:
    """The file of `python -m NAME`, if that is under the working folder."""
    if "-m" not in sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]:
        return None
    base = Path(*sys.orig_argv[len(sys.orig_argv) - len(sys.argv)].split("."))
    return next((path for path in (base.with_suffix(".py"), base / "__main__.py") if path.is_file()), None)


def _metadata_of(path: Path) -> Path | None:
    """The `.dist-info` folder of the release that installed a file."""
    for package in (path, *path.parents):
        if infos := _releases_in(package.parent):
            return _release_with(package.name, infos)
    return None


@functools.cache
def _releases_in(folder: Path) -> tuple[Path, ...]:
    # From Python 3.13 on, `glob` calls the shimmed `re.split`, which would ask this again.
    try:
        return tuple(each for each in folder.iterdir() if each.suffix == ".dist-info") if folder.name else ()
    except OSError:
        return ()


@functools.cache
def _release_with(top: str, infos: tuple[Path, ...]) -> Path | None:
    entry = re.compile(rb"(?m)^%b[/,]" % re.escape(os.fsencode(top)))
    named = (info for info in infos if info.name.lower().startswith(f"{top.lower()}-"))
    listing = (info for info in infos if entry.search(_content(info / "RECORD")))
    return next(named, None) or next(listing, None)


@functools.cache
def _needs_recent_python(info: Path) -> bool:
    floor = re.search(rb"(?m)^Requires-Python:.*[>~]= *3\.(\d+)", _content(info / "METADATA"))
    return floor is not None and int(floor[1]) >= _FIRST_PYTHON_OF_NUMPY_2


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def is_of_the_day(path: str) -> bool:
    """Whether a file is the program's own, or of a release that supports Pythons from before NumPy 2."""
    if not is_library(path):
        return True
    if path.startswith(_EVERGRAPH):
        return False
    if info := _metadata_of(Path(path)):
        return not _needs_recent_python(info)
    return any(name in Path(path).parts for name in _INSTALLED)
