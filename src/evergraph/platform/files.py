"""What all file access shares: local paths, TensorFlow's error classes, and replacing a file whole."""

from __future__ import annotations

import contextlib
import errno
import os
import pathlib
import re
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from typing import BinaryIO

from evergraph import errors

PathLike = str | bytes | os.PathLike

# Two letters at least, so that a Windows drive is no scheme.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9.]+)://")

_SECONDS_FOR_READERS = 60

_ERROR_CLASSES: dict[int | None, type[errors.OpError]] = {
    code: error_class
    for error_class, codes in [
        (errors.NotFoundError, [errno.ENOENT, errno.ENODEV, errno.ENXIO]),
        (errors.AlreadyExistsError, [errno.EEXIST]),
        (errors.PermissionDeniedError, [errno.EPERM, errno.EACCES, errno.EROFS]),
        (errors.FailedPreconditionError, [errno.EISDIR, errno.ENOTDIR, errno.ENOTEMPTY, errno.EBUSY]),
        (errors.ResourceExhaustedError, [errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENOMEM]),
        (errors.OutOfRangeError, [errno.EFBIG]),
        (errors.InvalidArgumentError, [errno.EINVAL, errno.ENAMETOOLONG, errno.ESPIPE]),
        (errors.UnimplementedError, [errno.EXDEV, errno.ENOSYS]),
    ]
    for code in codes
}

# From Windows for a folder, from a folder that may only be passed through, and from some mounts.
_CANNOT_SYNC = (
    errno.EACCES,
    errno.EPERM,
    errno.EROFS,
    errno.EBADF,
    errno.EINVAL,
    errno.ENOSYS,
    errno.ENOTSUP,
)


def local_path(path: PathLike) -> str:
    """`path` as text, without `file://`. Any other URL raises UnimplementedError."""
    text = os.fsdecode(path)
    scheme = _SCHEME.match(text)
    if scheme is None:
        return text
    if scheme[1] == "file":
        return text[scheme.end() :]
    raise errors.UnimplementedError.of(
        f"File system scheme '{scheme[1]}' not implemented (file: '{text}'). "
        "Only local files are supported: copy it here, or mount the storage."
    )


def as_op_error(error: OSError, path: str) -> errors.OpError:
    """The error that TensorFlow raises where the system reports `error` for `path`."""
    return _ERROR_CLASSES.get(error.errno, errors.UnknownError).of(f"{path}; {error.strerror or error}")


@contextlib.contextmanager
def accessing(path: PathLike) -> Iterator[str]:
    """Yield the local form of `path`, and raise TensorFlow's error for an OSError in the block."""
    local = local_path(path)
    try:
        yield local
    except OSError as error:
        raise as_op_error(error, local) from None


@contextlib.contextmanager
def scratch_path(path: str) -> Iterator[str]:
    """An unused name beside `path`. Whatever still has that name after the block is removed."""
    folder, name = os.path.split(path)
    # The dot keeps a leftover out of patterns such as `model.ckpt*`.
    scratch = os.path.join(folder, f".{name[:50]}.{secrets.token_hex(6)}.tmp")
    try:
        yield scratch
    finally:
        with contextlib.suppress(OSError):
            os.remove(scratch)


def sync(path: str) -> None:
    """Wait until a file's contents, or the names in a folder, are on the disk."""
    try:
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise


def sync_tree(path: str) -> None:
    """`sync` a file, or a folder with all that is in it."""
    for folder, subfolders, files in os.walk(path):
        for name in (*files, *subfolders):
            sync(os.path.join(folder, name))
    sync(path)


def _after_readers(change: Callable[[], None], path: str) -> None:
    """Windows refuses to replace or remove a file while any process has it open, such as an evaluator."""
    deadline = time.monotonic() + _SECONDS_FOR_READERS
    while True:
        try:
            return change()
        except PermissionError:
            may_be_open = sys.platform == "win32" and os.path.isfile(path) and os.access(path, os.W_OK)
            if not may_be_open or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def rename_over(source: str, target: str) -> None:
    _after_readers(lambda: os.replace(source, target), target)


def remove_file(path: str) -> None:
    _after_readers(lambda: os.remove(path), path)


def put_in_place(source: str, target: str) -> None:
    """Rename a finished file or folder, so that a power failure leaves either what was there or all of it."""
    is_new = not os.path.lexists(target)
    sync_tree(source)
    rename_over(source, target)
    folder = pathlib.Path(os.path.dirname(target)).resolve()
    # The folders above a new name may be just as new.
    for each in (folder, *folder.parents) if is_new else (folder,):
        sync(str(each))


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write. If the block succeeds, it takes the place of `path` in one step and is on the disk."""
    with accessing(path) as local, scratch_path(local) as scratch:
        with open(scratch, "xb") as file:
            yield file
        put_in_place(scratch, local)
