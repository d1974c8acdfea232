"""Attributes to and from `AttrValue` messages."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from tensorboard.compat.proto.attr_value_pb2 import AttrValue, NameAttrList
from tensorboard.compat.proto.tensor_shape_pb2 import TensorShapeProto

from evergraph.graph.dtypes import DType, as_dtype, variant
from evergraph.graph.graph import Graph
from evergraph.graph.literals import repeats_one_element
from evergraph.graph.operation import Operation
from evergraph.graph.shapes import Dims
from evergraph.graph.signatures import Signature
from evergraph.graph.tensor_protos import make_tensor_proto, read_constant
from evergraph.graph.variants import variants_proto

# For each kind of attribute, the field that holds it.
_FIELDS = {"string": "s", "int": "i", "float": "f", "bool": "b"}
_FIELDS |= {kind: kind for kind in ("type", "shape", "tensor", "func")}
_KINDS_BY_FIELD = {field: kind for kind, field in _FIELDS.items()}
_KINDS_BY_CLASS: list[tuple[Any, str]] = [
    (str, "string"),
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (DType, "type"),
    (tuple | None, "shape"),
    ((NameAttrList, Graph), "func"),
    (object, "tensor"),
]


def shape_to_proto(dims: Dims) -> Any:
    if dims is None:
        return TensorShapeProto(unknown_rank=True)
    return TensorShapeProto(dim=[{"size": -1 if size is None else size} for size in dims])


def shape_from_proto(shape: Any) -> Dims:
    return None if shape.unknown_rank else tuple(None if dim.size < 0 else dim.size for dim in shape.dim)


def _item_kind(op: Operation, name: str) -> str:
    """The kind of an attribute, or of its items if it is a list."""
    signature, value = op.op_def, op.attrs[name]
    if signature and name in signature.attrs:
        return signature.attrs[name].kind.removeprefix("list(").removesuffix(")")
    if isinstance(value, list):
        value = value[0] if value else 0
    return next(kind for classes, kind in _KINDS_BY_CLASS if isinstance(value, classes))


def _public(kind: str, value: Any, dtype: DType | None = None) -> Any:
    if kind == "string":
        return value.encode(errors="surrogateescape")
    if kind == "shape":
        return shape_to_proto(value)
    if kind == "tensor":
        if dtype is variant:
            return variants_proto(value)
        if repeats_one_element(value):
            return make_tensor_proto(value.flat[0], dtype, value.shape)
        return make_tensor_proto(value, dtype)
    if kind == "func" and not isinstance(value, NameAttrList):
        return NameAttrList(name=getattr(value, "name", value))
    return value


def public_attribute(op: Operation, name: str) -> Any:
    """An attribute as `get_attr` gives it."""
    kind, value = _item_kind(op, name), op.attrs[name]
    if isinstance(value, list):
        return [_public(kind, item) for item in value]
    return _public(kind, value, op.attrs.get("dtype"))


def write_attribute(target: Any, kind: str, value: Any, dtype: DType | None = None) -> None:
    """Fill the `AttrValue` `target` with a value of `kind`, or with a list of them."""

    def stored(item: Any) -> Any:
        return item.as_datatype_enum if kind == "type" else _public(kind, item, dtype)

    if isinstance(value, list):
        target.list.SetInParent()
        getattr(target.list, _FIELDS[kind]).extend(map(stored, value))
    elif kind in ("shape", "tensor", "func"):
        getattr(target, kind).CopyFrom(stored(value))
    else:
        setattr(target, _FIELDS[kind], stored(value))


def write_attributes(node: Any, op: Operation, name_function: Callable[[Any], str]) -> None:
    """Copy the attributes of `op` to a `NodeDef`. `name_function` gives the stored name of a function."""

    def named(value: Any) -> Any:
        if isinstance(value, list):
            return [named(item) for item in value]
        return name_function(value) if isinstance(value, Graph) else value

    for name, value in op.attrs.items():
        kind = _item_kind(op, name)
        write_attribute(
            node.attr[name], kind, named(value) if kind == "func" else value, op.attrs.get("dtype")
        )


_READERS: dict[str, Callable[[Any], Any]] = {
    "s": lambda text: text.decode(errors="surrogateescape"),
    "type": lambda number: as_dtype(number).base_dtype,
    "shape": shape_from_proto,
    "tensor": read_constant,
    "func": lambda function: NameAttrList(name=function.name, attr=function.attr),
}


def read_attribute(stored: Any, kind: str | None = None) -> Any:
    """The plain value of an `AttrValue`. Raises ValueError unless it is of `kind`, where that is given."""
    field = stored.WhichOneof("value")
    if field == "list" or (field is None and (kind or "list(").startswith("list(")):
        filled = stored.list.ListFields()
        if not filled and (kind or "list(").startswith("list("):
            return []
        field, items = (filled[0][0].name, filled[0][1]) if filled else ("i", [])
        found = f"list({_KINDS_BY_FIELD[field]})"
    elif field in _KINDS_BY_FIELD:
        found, items = _KINDS_BY_FIELD[field], [getattr(stored, field)]
    else:
        raise ValueError(f"AttrValue missing value with expected type '{kind}'")
    if kind not in (None, found):
        raise ValueError(f"AttrValue had value with type '{found}' when '{kind}' expected")
    values = list(map(_READERS[field], items) if field in _READERS else items)
    return values if found.startswith("list(") else values[0]


def plain_attributes(signature: Signature, attrs: Mapping[str, object]) -> dict[str, Any]:
    """`attrs` with each `AttrValue` read as the kind that the op declares."""
    kinds = {name: attribute.kind for name, attribute in signature.attrs.items()}
    return {
        name: read_attribute(value, kinds.get(name)) if isinstance(value, AttrValue) else value
        for name, value in attrs.items()
    }
