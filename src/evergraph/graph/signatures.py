"""The inputs, outputs and attributes of TensorFlow's op types."""

from __future__ import annotations

import functools
import json
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evergraph.graph import dtypes
from evergraph.graph.dtypes import DType
from evergraph.graph.limits import MAX_OUTPUTS, current_allowance
from evergraph.graph.shapes import as_dims

REQUIRED: Any = object()


@dataclass(frozen=True)
class Argument:
    """One input or output: a tensor, `count` tensors of one type, or a list with a type for each."""

    name: str
    dtype: DType | None
    type_attr: str
    count_attr: str
    is_list: bool
    is_ref: bool

    def dtypes_in(self, attrs: dict[str, Any]) -> list[DType]:
        """The dtype of each tensor that this argument stands for in an op with `attrs`."""
        found = self.dtype or attrs[self.type_attr]
        if not isinstance(found, list):
            found = [found] * attrs[self.count_attr] if self.count_attr else [found]
        return [dtype._as_ref for dtype in found] if self.is_ref else found

    def count_in(self, attrs: dict[str, Any]) -> int:
        if not self.is_list:
            return 1
        return attrs[self.count_attr] if self.count_attr else len(attrs[self.type_attr])


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    default: Any
    allowed: tuple[Any, ...] | None
    minimum: int | None


@dataclass(frozen=True)
class Signature:
    name: str
    inputs: tuple[Argument, ...]
    outputs: tuple[Argument, ...]
    attrs: dict[str, Attribute]
    is_stateful: bool

    @functools.cached_property
    def result_type(self) -> Any:
        """The named tuple that a builder returns for several outputs."""
        return namedtuple(self.name, [output.name for output in self.outputs], rename=True)

    def __getattr__(self, field: str) -> Any:
        """Programs read `op.op_def` as the `OpDef` message that it is in TensorFlow."""
        if field not in ("input_arg", "output_arg", "attr"):
            raise AttributeError(f"'OpDef' object has no attribute {field!r}")
        from evergraph.graph.serialization import op_list

        return getattr(op_list([self.name]).op[0], field)

    def output_dtypes(self, attrs: dict[str, Any]) -> list[DType]:
        if current_allowance() and sum(output.count_in(attrs) for output in self.outputs) > MAX_OUTPUTS:
            raise ValueError(f"A {self.name} op declares more than {MAX_OUTPUTS} outputs")
        return [dtype for output in self.outputs for dtype in output.dtypes_in(attrs)]


def group_by_argument(arguments: tuple[Argument, ...], attrs: dict[str, Any], flat: Any) -> list[Any]:
    """Regroup a flat sequence into one entry for each argument, with a list for a list argument."""
    groups, start = [], 0
    for argument in arguments:
        end = start + argument.count_in(attrs)
        groups.append(list(flat[start:end]) if argument.is_list else flat[start])
        start = end
    return groups


def plain_attribute(kind: str, value: Any) -> Any:
    """`value` in the form that `op.attrs` holds; raises TypeError if it is not of that kind."""
    if kind.startswith("list("):
        if isinstance(value, (str, bytes)) or not hasattr(value, "__iter__"):
            raise TypeError(f"Expected a list, got {value!r}")
        return [plain_attribute(kind[5:-1], item) for item in value]
    if kind == "type":
        return dtypes.as_dtype(value).base_dtype
    if kind == "shape":
        return as_dims(value)
    if kind == "string":
        if isinstance(value, bytes):
            return value.decode(errors="surrogateescape")
        if not isinstance(value, str):
            raise TypeError(f"Expected string, got {value!r}")
    elif kind == "bool":
        if not isinstance(value, (bool, np.bool_)):
            raise TypeError(f"Expected bool, got {value!r}")
        return bool(value)
    elif kind in ("int", "float"):
        if isinstance(value, (str, bytes)):
            raise TypeError(f"Expected {kind}, got {value!r}")
        return int(value) if kind == "int" else float(np.float32(float(value)))
    return value


@functools.cache
def _table(filename: str = "signatures.tsv") -> dict[str, str]:
    text = Path(__file__).with_name(filename).read_text(encoding="utf-8")
    return dict(line.split("\t") for line in text.splitlines())


def op_types() -> list[str]:
    return list(_table())


def _argument(text: str, attrs: dict[str, Attribute]) -> Argument:
    name, described = text.split(": ")
    count, star, dtype = described.rstrip("&").rpartition("*")
    fixed = None if dtype in attrs else dtypes.as_dtype(dtype)
    return Argument(name, fixed, "" if fixed else dtype, count, bool(star), described.endswith("&"))


def _attribute(name: str, facts: dict[str, Any]) -> Attribute:
    kind = facts["kind"]
    allowed = facts["allowed"].split(" ") if "allowed" in facts else None
    if allowed and "type" in kind:
        allowed = map(dtypes.as_dtype, allowed)
    default = plain_attribute(kind, facts["default"]) if "default" in facts else REQUIRED
    if kind == "tensor" and default is not REQUIRED:
        default = np.array(default, np.uint8)  # The only one is ImageSummary's colour.
    return Attribute(name, kind, default, allowed and tuple(allowed), facts.get("minimum"))


@functools.cache
def signature_of(op_type: str) -> Signature | None:
    """The signature of an op type, or None for one that TensorFlow 1.15 does not have."""
    return _signature(op_type, _table())


@functools.cache
def later_signature_of(op_type: str) -> Signature | None:
    """TensorFlow 2's signature of an op with new attributes, or of a later op that import translates."""
    return _signature(op_type, _table("later_signatures.tsv"))


def _signature(op_type: str, table: dict[str, str]) -> Signature | None:
    if op_type not in table:
        return None
    facts = json.loads(table[op_type])
    attrs = {name: _attribute(name, described) for name, described in facts["attrs"].items()}
    inputs, outputs = (tuple(_argument(text, attrs) for text in facts[key]) for key in ("inputs", "outputs"))
    return Signature(op_type, inputs, outputs, attrs, facts["stateful"])
