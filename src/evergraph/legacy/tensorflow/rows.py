"""The kinds of row in the table.

A `source` is `module:attribute` or a module, where a leading dot stands for this package.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from evergraph.legacy.tensorflow.release import Release


class Name(NamedTuple):
    """A function, class, method or module that 1.15 lacks. `last` is the last release that had it."""

    name: str
    last: Release
    source: str
    repair: str
    is_older: bool = False  # It was gone before `last`, which is then the oldest release that is imitated.


class Call(NamedTuple):
    """A former way to call a function or a class that 1.15 still has."""

    name: str
    last: Release
    repair: str
    # The old order, by today's names. One that starts with `-` had no effect, and is dropped.
    order: tuple[str, ...] = ()
    # Each keyword that has gone, with today's, or with "" if it is dropped.
    keywords: Mapping[str, str] = {}
    # Whether these positional arguments are in the old form. `check` asks too, with literals for values.
    is_old: Callable[[Sequence[Any]], bool] = lambda args: False
    # 1.15 accepts such positional arguments with another meaning, so the program's release decides.
    is_ambiguous: bool = False
    # Where moving arguments is not enough, this is called with today's function and the moved arguments.
    source: str = ""

    def is_plainly_old(self, args: Sequence[object], keywords: Mapping[str, object]) -> bool:
        return not self.keywords.keys().isdisjoint(keywords) or (not self.is_ambiguous and self.is_old(args))


class Change(NamedTuple):
    """Behaviour that changed. `source` is called in place of `name`, with that as its first argument."""

    name: str
    source: str


def load(source: str) -> Any:
    return pkgutil.resolve_name(f"{__package__}{source}" if source.startswith(".") else source)
