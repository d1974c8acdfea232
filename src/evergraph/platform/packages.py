"""The error for a package that not every installation of evergraph has."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator


class MissingPackageError(ModuleNotFoundError):
    pass


@contextlib.contextmanager
def needing(module: str, message: str) -> Iterator[None]:
    """Around imports. Any other missing module is a broken installation, and keeps its own error."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != module:
            raise
        raise MissingPackageError(message, name=module) from None
