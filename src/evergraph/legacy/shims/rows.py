"""What a shim is, and short ways to write the rows of the tables."""

from __future__ import annotations

import enum
import importlib
import operator
from collections.abc import Mapping
from typing import Any, NamedTuple

OURS = "evergraph.legacy.shims."


class Kind(enum.Enum):
    NAME = "a module's missing attribute"
    MODULE = "a missing module"
    METHOD = "a class's missing attribute"
    REFUSED = "a class's property that today only raises an error"
    # The source of these is called with today's function and the arguments.
    CALL = "a form of call that is now refused; the source gives NotImplemented for other mistakes"
    RESULT = "a call whose result has changed; the source makes every call"


class Signature(NamedTuple):
    """How a function's parameters differed. `positional` names them all, in their old order."""

    positional: tuple[str, ...]
    renamed: Mapping[str, str]
    dropped: tuple[str, ...]
    defaults: Mapping[str, object]


class Shim(NamedTuple):
    """`name` is served from `source`: a module, `module:attribute`, or `:attribute` of its object."""

    name: str
    source: str
    repair: str
    kind: Kind = Kind.NAME
    signature: Signature | None = None
    class_name: str | None = None

    @property
    def module(self) -> str:
        """The module whose import puts the shim in place."""
        return self.name.rsplit(".", 2 if self.class_name else 1)[0]

    @property
    def attribute(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def fate(self) -> str:
        return "is only in Colab" if self.name.startswith("google.colab") else "was removed"

    def load(self) -> Any:
        module, _, attribute = self.source.partition(":")
        if not module:
            return property(operator.attrgetter(attribute))
        found = importlib.import_module(module)
        return getattr(found, attribute) if attribute else found


def _row(
    old: str, name: str, source: str, repair: str, kind: Kind, signature: Signature | None = None
) -> Shim:
    """`old` is a module, or `module:Class`."""
    class_name = old.partition(":")[2] or None
    kind = Kind.METHOD if class_name and kind is Kind.NAME else kind
    return Shim(f"{old.replace(':', '.')}.{name}", source, repair, kind, signature, class_name)


def moved(old: str, new: str, names: str) -> list[Shim]:
    """Names that are now in module `new`, each given as `name` or `old=new`."""
    pairs = (entry.partition("=") for entry in names.split())
    prefix = "" if new == "builtins" else f"{new}."
    return [Shim(f"{old}.{was}", f"{new}:{now or was}", prefix + (now or was)) for was, _, now in pairs]


def rewritten(old: str, ours: str, kind: Kind = Kind.NAME, **repairs: str) -> list[Shim]:
    """Names that our module `ours` has too."""
    return [_row(old, name, f"{OURS}{ours}:{name}", repair, kind) for name, repair in repairs.items()]


def alike(old: str, names: str, ours: str, kind: Kind, repair: str) -> list[Shim]:
    """Names that one function of ours serves."""
    return [_row(old, name, OURS + ours, repair, kind) for name in names.split()]


def renamed_methods(old: str, names: str) -> list[Shim]:
    """Attributes of a class that have another name, each given as `old=new`."""
    pairs = (entry.split("=") for entry in names.split())
    return [_row(old, was, f":{now}", now, Kind.METHOD) for was, now in pairs]


def module(old: str, new: str, repair: str | None = None) -> Shim:
    return Shim(old, new, repair or new, Kind.MODULE)


def took(
    old: str, names: str, positional: str = "", renamed: str = "", dropped: str = "", **defaults: object
) -> list[Shim]:
    """Functions whose parameters have changed. `renamed` has pairs `old=new`; `dropped` changed no result."""
    pairs = dict(pair.split("=") for pair in renamed.split())
    signature = Signature(tuple(positional.split()), pairs, tuple(dropped.split()), defaults)
    repairs = [
        *(["called with keywords"] if positional else []),
        *(f"`{now}` for `{was}`" for was, now in pairs.items()),
        *(f"without `{name}`" for name in signature.dropped),
    ]
    return [_row(old, name, "", ", ".join(repairs), Kind.RESULT, signature) for name in names.split()]
