"""Rows, the tables that hold them, and their recordings."""

import functools
import inspect
import sys
from pathlib import Path
from typing import Callable, NamedTuple, Optional, Union

from tests.recordings import read_sections
from tests.sweep.arguments import normal

HERE = Path(__file__).resolve().parent

FLOAT32 = ("float32",)
FLOATS = ("float32", "float64", "float16")
INTS = ("int32", "int64", "uint8")
COMPLEX = ("complex64",)
INEXACT = FLOATS + COMPLEX
REALS = FLOATS + INTS
NUMBERS = REALS + COMPLEX
ALL = NUMBERS + ("bool", "string")


class Row(NamedTuple):
    """A function and the calls to make of it. docs/testing.md describes the options."""

    name: str
    function: Callable
    cases: list
    dtypes: tuple = FLOAT32
    domain: Callable = normal
    tolerance: Optional[float] = None
    gradients: int = 1
    ops: Union[bool, str] = True
    shapes: tuple = ("known", "partial")


_table_being_read = {}


def sweep(name, function, cases, **options):
    """Add a row to the table."""
    if name in _table_being_read:
        raise ValueError(f"The table has two rows named {name!r}.")
    _table_being_read[name] = Row(name, function, cases, **options)


def raw(op_type, **attrs):
    """A function of an op's inputs that adds just that op, for those that no public builder makes."""

    def build(*inputs, **more_attrs):
        if "evergraph" in sys.modules:
            from evergraph import all_ops  # noqa: F401
            from evergraph.graph import apply_op

            return apply_op(op_type, list(inputs), **attrs, **more_attrs)
        builder = getattr(sys.modules["tensorflow"].raw_ops, op_type)
        return builder(**dict(zip(inspect.signature(builder).parameters, inputs)), **attrs, **more_attrs)

    return build


def table_names():
    return sorted(path.stem for path in HERE.glob("tables/*.py"))


@functools.lru_cache(maxsize=None)
def read_table(table):
    """The table's rows, by name."""
    _table_being_read.clear()
    path = HERE / "tables" / f"{table}.py"
    exec(compile(path.read_bytes(), str(path), "exec"), {"__name__": table, "__file__": str(path)})
    return dict(_table_being_read)


def recording_path(table):
    return HERE / "recordings" / f"{table}.txt"


class Recording(NamedTuple):
    """What a row did: the op types that ran, and for each call's label its facts, as text by name.

    In the file, a fact that repeats the latest one of its name is written as the name alone.
    """

    forward_types: set
    gradient_types: set
    calls: dict

    def __str__(self):
        lines = [" ".join(["forward:"] + sorted(self.forward_types))]
        lines.append(" ".join(["gradients:"] + sorted(self.gradient_types - self.forward_types)))
        latest = {}
        for label, facts in self.calls.items():
            fields = [name if latest.get(name) == text else f"{name}: {text}" for name, text in facts.items()]
            lines.append(" | ".join([label] + fields))
            latest.update(facts)
        return "\n".join(lines) + "\n"

    @classmethod
    def parse(cls, text):
        forward, gradients, *lines = text.splitlines()
        calls, latest = {}, {}
        for line in lines:
            label, *fields = line.split(" | ")
            parts = [field.partition(": ") for field in fields]
            calls[label] = {name: text or latest[name] for name, _, text in parts}
            latest.update(calls[label])
        return cls(set(forward.split()[1:]), set(gradients.split()[1:]), calls)


@functools.lru_cache(maxsize=None)
def read_recordings(table):
    return {name: Recording.parse(text) for name, text in read_sections(recording_path(table)).items()}
