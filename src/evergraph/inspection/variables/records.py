"""The facts about each variable, from a live graph or a stored one."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from evergraph.graph import Dims, DType, Graph, GraphKeys, Operation, Tensor, VariableLike
from evergraph.graph.dtypes import as_dtype
from evergraph.inspection.models.locating import Kind, ModelFile, find_model
from evergraph.inspection.models.weights import FrozenReader, is_frozen
from evergraph.platform.files import PathLike
from evergraph.saving.collection_protos import stored_messages
from evergraph.saving.importing.nodes import read_attributes
from evergraph.saving.message_files import naming_file
from evergraph.variables.provenance import Hook, MadeVariables
from evergraph.variables.store import VariableStore

_KINDS = {"Variable": "reference", "VariableV2": "reference", "VarHandleOp": "resource"}
_SHORT_NAMES = {
    GraphKeys.GLOBAL_VARIABLES: "global",
    GraphKeys.TRAINABLE_VARIABLES: "trainable",
    GraphKeys.MODEL_VARIABLES: "model",
    GraphKeys.LOCAL_VARIABLES: "local",
}
_PROTO_COLLECTIONS = (*GraphKeys._VARIABLE_COLLECTIONS, GraphKeys.GLOBAL_STEP)


@dataclass
class Record:
    """One variable. A stored graph gives only the fields down to `whole_shape`."""

    name: str
    shape: Dims
    dtype: str
    size: int | None  # in elements
    bytes: int | None
    kind: str
    collections: list[str]
    knows_collections: bool = True
    part_of: str | None = None
    whole_shape: Dims = None
    made_by: str | None = None
    asked_name: str | None = None
    chose_collections: bool = False
    created_at: str | None = None
    code: str | None = None
    shared_at: list[str] = field(default_factory=list)
    passed_through: list[Hook] = field(default_factory=list)
    is_trainable: bool = False
    keras_layer: str | None = None
    is_frozen: bool = False  # by that layer or a model around it
    trained_by: list[str] = field(default_factory=list)  # compiled Keras models


def _record(name: str, kind: str, attrs: dict[str, Any], keys: list[Any], part: Any) -> Record:
    dtype, shape = attrs.get("dtype"), attrs.get("shape")
    if not isinstance(dtype, DType) or not isinstance(shape, tuple | None):
        raise ValueError(f"The variable {name!r} has no valid dtype and shape")
    size = None if shape is None or None in shape else math.prod(shape)
    weight = None if size is None or dtype.name == "string" else size * dtype.size
    collections = [short for key, short in _SHORT_NAMES.items() if key in keys]
    collections += [key for key in dict.fromkeys(keys) if isinstance(key, str) and key not in _SHORT_NAMES]
    record = Record(name, shape, dtype.base_dtype.name, size, weight, kind, collections)
    record.is_trainable = "trainable" in collections
    if part is not None and part.full_name:
        record.part_of, record.whole_shape = part.full_name, tuple(map(int, part.full_shape))
    return record


def records_of_graph(graph: Graph) -> list[Record]:
    """The graph's variables in the order of their making, those in no collection included."""
    variables = {variable.op: variable for variable in graph.extension(MadeVariables)}
    keys: dict[Operation, list[Any]] = defaultdict(list)
    for key in graph.collections:
        for item in graph.get_collection_ref(key):
            if isinstance(item, VariableLike | Tensor) and (op := getattr(item, "op", None)):
                keys[op].append(key)
                if isinstance(item, VariableLike):
                    variables.setdefault(op, item)
    stored = graph.private_collection(GraphKeys._VARSTORE_KEY, VariableStore)._vars
    asked = {id(variable): name for name, variable in stored.items()}
    records = []
    for op in graph.get_operations():
        if op.type in _KINDS:
            variable = variables.get(op)
            records.append(
                _record(
                    op.name, _KINDS[op.type], op.attrs, keys[op], getattr(variable, "_save_slice_info", None)
                )
            )
            _add_history(records[-1], op, variable, asked.get(id(variable)))
    return records


def _add_history(record: Record, op: Operation, variable: Any, stored_name: str | None) -> None:
    origin = getattr(variable, "origin", op.origin)
    record.created_at, record.code = _nearby(origin), origin.source
    if (provenance := getattr(variable, "provenance", None)) is None:
        record.made_by = "import"
        return
    record.made_by = "Variable" if stored_name is None else "get_variable"
    record.asked_name = provenance.name if stored_name is None else stored_name
    record.chose_collections = provenance.chose_collections
    record.shared_at = list(dict.fromkeys(map(_nearby, variable.shared_at)))
    record.passed_through = [
        hook._replace(defined_at=hook.defined_at and _nearby(hook.defined_at)) for hook in provenance.hooks
    ]


def _nearby(line: object) -> str:
    return str(line).removeprefix(os.path.join(os.getcwd(), ""))


def records_of_file(path: PathLike) -> list[Record]:
    """A stored graph's variables or frozen weights. It is not imported, so unknown ops do no harm."""
    file = find_model(os.fsdecode(path))
    records = _stored_records(file)
    for record in records:
        record.knows_collections = file.kind is not Kind.GRAPH and record.kind != "constant"
    return records


def _stored_records(file: ModelFile) -> list[Record]:
    meta_graph = file.meta_graph
    if is_frozen(file):
        tensors = FrozenReader(str(file.path), meta_graph.graph_def).tensors.items()
        return [
            _record(name, "constant", {"dtype": as_dtype(x.dtype), "shape": x.shape}, [], None)
            for name, x in tensors
        ]
    keys: dict[str, list[Any]] = defaultdict(list)
    parts: dict[str, Any] = {}
    with naming_file(file.path):
        for key, collection in sorted(meta_graph.collection_def.items()):
            names = list(collection.node_list.value)
            for proto in stored_messages(key, collection) if key in _PROTO_COLLECTIONS else ():
                names.append(proto.variable_name)
                parts[proto.variable_name.partition(":")[0]] = proto.save_slice_info_def
            for name in names:
                keys[name.partition(":")[0]].append(key)
        return [
            _record(
                node.name, _KINDS[node.op], read_attributes(node, None), keys[node.name], parts.get(node.name)
            )
            for node in meta_graph.graph_def.node
            if node.op in _KINDS
        ]
