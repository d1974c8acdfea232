"""`tf.gfile` and `tf.io.gfile` on the local file system."""

from __future__ import annotations

import contextlib
import fnmatch
import functools
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from filecmp import cmp as same_content
from stat import S_ISDIR
from typing import Any, BinaryIO, NamedTuple

from evergraph import errors
from evergraph.platform.file_object import GFile
from evergraph.platform.files import (
    PathLike,
    accessing,
    local_path,
    put_in_place,
    remove_file,
    rename_over,
    replacing,
    scratch_path,
)

Open = FastGFile = GFile
_Listing = tuple[str, list[str], list[str]]


class FileStatistics(NamedTuple):
    length: int
    mtime_nsec: int
    is_directory: bool


def exists(path: PathLike) -> bool:
    """Whether `path` is a file or a folder."""
    return os.path.exists(local_path(path))


def isdir(path: PathLike) -> bool:
    """Whether `path` is a folder."""
    return os.path.isdir(local_path(path))


def stat(path: PathLike) -> FileStatistics:
    """The size and the time of the last change."""
    with accessing(path) as local:
        status = os.stat(local)
    return FileStatistics(status.st_size, status.st_mtime_ns, S_ISDIR(status.st_mode))


def listdir(path: PathLike) -> list[str]:
    """The names in a folder, sorted."""
    if not isdir(path):
        raise errors.NotFoundError.of(f"Could not find directory {local_path(path)}")
    with accessing(path) as local:
        return sorted(os.listdir(local))


def mkdir(path: PathLike) -> None:
    """Make one folder, unless the name is taken."""
    with accessing(path) as local, contextlib.suppress(FileExistsError):
        os.mkdir(local or ".")


def makedirs(path: PathLike) -> None:
    """Make a folder and its missing parents, unless the name is taken."""
    with accessing(path) as local, contextlib.suppress(FileExistsError):
        os.makedirs(local or ".")


def remove(path: PathLike) -> None:
    """Delete a file."""
    with accessing(path) as local:
        remove_file(local)


def rmtree(path: PathLike) -> None:
    """Delete a folder and all that is in it."""
    with accessing(path) as local:
        shutil.rmtree(local)


def _destination(path: PathLike, overwrite: bool) -> str:
    if not overwrite and exists(path):
        raise errors.AlreadyExistsError.of(
            f"file already exists: {local_path(path)}. Pass overwrite=True to replace it."
        )
    return local_path(path)


def copy(src: PathLike, dst: PathLike, overwrite: bool = False) -> None:
    """Copy a file. A new one gets the source's permissions. A copy that fails leaves `dst` as it was."""
    target = _destination(dst, overwrite)
    with accessing(src) as source, open(source, "rb") as original, accessing(target):
        if not os.path.exists(target) or os.path.isfile(target):
            _copy_whole(original, os.path.realpath(target))
        else:  # A pipe or a device.
            with open(target, "wb") as stream:
                shutil.copyfileobj(original, stream)


def _copy_whole(original: BinaryIO, target: str) -> None:
    replaces = os.path.exists(target)
    mode = os.stat(target if replaces else original.fileno()).st_mode & 0o777
    with scratch_path(target) as scratch:
        with open(scratch, "xb", opener=functools.partial(os.open, mode=mode)) as duplicate:
            shutil.copyfileobj(original, duplicate)
        if replaces:
            with contextlib.suppress(PermissionError):  # Some mounts have no modes.
                os.chmod(scratch, mode)
        # Programs copy whole data sets, so only a copy that could lose something waits for the disk.
        (put_in_place if replaces else os.replace)(scratch, target)


def rename(src: PathLike, dst: PathLike, overwrite: bool = False) -> None:
    """Move a file or a folder."""
    with accessing(src) as source:
        rename_over(source, _destination(dst, overwrite))


def walk(
    top: PathLike, topdown: bool = True, onerror: Callable[[errors.OpError], object] | None = None
) -> Iterator[_Listing]:
    """Like `os.walk`, in sorted order and through links."""
    folder = local_path(top)
    try:
        names = listdir(folder)
    except errors.NotFoundError as error:
        if onerror is not None:
            onerror(error)
        return
    listing: _Listing = (folder, [], [])
    for name in names:
        (listing[1] if isdir(os.path.join(folder, name)) else listing[2]).append(name)
    if topdown:
        yield listing
    for name in listing[1]:
        yield from walk(os.path.join(folder, name), topdown, onerror)
    if not topdown:
        yield listing


def glob(pattern: PathLike | Iterable[PathLike]) -> list[str]:
    """The paths that match one pattern or several, with `*`, `?` and `[...]`.

    As in TensorFlow, `*` matches hidden files, matches in the current folder start with `./`, and
    NotFoundError is raised if the folder before the first wildcard is missing.
    """
    if not isinstance(pattern, PathLike):
        return [path for each in pattern for path in glob(each)]
    text = local_path(pattern).replace(os.sep, "/")
    folder = os.path.dirname(re.split(r"[*?[\\]", text, maxsplit=1)[0])
    first, *others = text[len(folder) :].lstrip("/").split("/")
    with accessing(folder or ".") as local:
        paths = _matches(local, first)
    for part in others:
        parents, paths = paths, []
        for parent in parents:
            with (
                accessing(parent),
                contextlib.suppress(NotADirectoryError, PermissionError, FileNotFoundError),
            ):
                paths += _matches(parent, part)
    return paths


def _matches(folder: str, pattern: str) -> list[str]:
    # C's spelling of negation and of escapes, in Python's.
    pattern = re.sub(r"\\(.)", r"[\1]", pattern.replace("[^", "[!"))
    return [os.path.join(folder, name) for name in sorted(fnmatch.filter(os.listdir(folder), pattern))]


def read_file_to_string(filename: PathLike, binary_mode: bool = False) -> Any:
    """The whole of a file, as text or as bytes."""
    with GFile(filename, "rb" if binary_mode else "r") as file:
        return file.read()


def write_string_to_file(filename: PathLike, file_content: str | bytes) -> None:
    """Make `file_content` the whole of a file."""
    with GFile(filename, "w") as file:
        file.write(file_content)


def atomic_write_string_to_file(filename: PathLike, contents: str | bytes, overwrite: bool = True) -> None:
    """Write a file so that a reader, a kill or a full disk meets either the old contents or the new."""
    with replacing(_destination(filename, overwrite)) as file:
        file.write(contents.encode() if isinstance(contents, str) else contents)


# The older spellings, whose parameters have other names too.


def Copy(oldpath: PathLike, newpath: PathLike, overwrite: bool = False) -> None:
    copy(oldpath, newpath, overwrite)


def DeleteRecursively(dirname: PathLike) -> None:
    rmtree(dirname)


def Exists(filename: PathLike) -> bool:
    return exists(filename)


def Glob(filename: PathLike | Iterable[PathLike]) -> list[str]:
    return glob(filename)


def IsDirectory(dirname: PathLike) -> bool:
    return isdir(dirname)


def ListDirectory(dirname: PathLike) -> list[str]:
    return listdir(dirname)


def MakeDirs(dirname: PathLike) -> None:
    makedirs(dirname)


def MkDir(dirname: PathLike) -> None:
    mkdir(dirname)


def Remove(filename: PathLike) -> None:
    remove(filename)


def Rename(oldname: PathLike, newname: PathLike, overwrite: bool = False) -> None:
    rename(oldname, newname, overwrite)


def Stat(filename: PathLike) -> FileStatistics:
    return stat(filename)


def Walk(top: PathLike, in_order: bool = True) -> Iterator[_Listing]:
    return walk(top, in_order)


def filecmp(filename_a: PathLike, filename_b: PathLike) -> bool:
    """Whether two files hold the same bytes."""
    with accessing(filename_a) as first, accessing(filename_b) as second:
        return same_content(first, second, shallow=False)


def file_crc32(filename: PathLike, block_size: int = 16 * 1024 * 1024) -> str:
    """The file's checksum in hexadecimal. With a `block_size` of -1 the file is read at once."""
    checksum = 0
    with accessing(filename) as local, open(local, "rb") as file:
        while block := file.read(block_size):
            checksum = zlib.crc32(block, checksum)
    return hex(checksum)
