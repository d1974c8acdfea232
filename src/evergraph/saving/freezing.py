"""Replacing a graph's variables with their values, so that one file holds the whole model."""

from __future__ import annotations

import logging
from collections.abc import Container, Sequence
from typing import Any

from tensorboard.compat.proto.attr_value_pb2 import AttrValue
from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.node_def_pb2 import NodeDef
from tensorboard.compat.proto.saver_pb2 import SaverDef

from evergraph.graph import Graph, Tensor, apply_op, dtypes
from evergraph.graph.tensor_protos import make_tensor_proto
from evergraph.platform.files import PathLike
from evergraph.runtime.session import BaseSession
from evergraph.saving.checkpoint_reader import load_checkpoint
from evergraph.saving.import_meta_graph import import_meta_graph
from evergraph.saving.importing import import_graph_def
from evergraph.saving.importing.upgrading import carriers, forwards
from evergraph.saving.message_files import read_message, write_message
from evergraph.saving.meta_graph import read_meta_graph_file
from evergraph.saving.pruning import extract_sub_graph
from evergraph.saving.saved_model import loader
from evergraph.saving.saver import Saver

_log = logging.getLogger("tensorflow")
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
# For an op that takes a handle: the op that takes the value, and the new name of each attribute.
_ON_VALUES = {
    "ReadVariableOp": ("Identity", {"dtype": "T"}),
    "ResourceGather": ("GatherV2", {"dtype": "Tparams", "Tindices": "Tindices", "batch_dims": "batch_dims"}),
    "ResourceGatherNd": ("GatherNd", {"dtype": "Tparams", "Tindices": "Tindices"}),
    "VariableShape": ("Shape", {"out_type": "out_type"}),
}


def _constant(name: str, value: Any, dtype: Any, inputs: Sequence[str] = ()) -> Any:
    tensor = make_tensor_proto(value, dtypes.as_dtype(dtype))
    attrs = {"dtype": AttrValue(type=tensor.dtype), "value": AttrValue(tensor=tensor)}
    return NodeDef(name=name, op="Const", input=inputs, attr=attrs)


def _value_of(graph: Graph, name: str) -> Tensor:
    variable = graph.get_tensor_by_name(name + ":0")
    if variable.dtype is not dtypes.resource:
        return variable
    for user in variable.consumers():
        if (
            user.type == "ReadVariableOp"
            and not user.control_inputs
            and user.name.startswith(name + "/Read/")
        ):
            return user.outputs[0]
    return apply_op("ReadVariableOp", [variable], dtype=variable.op.attrs["dtype"])


def _take_value(node: Any, variable: Any) -> list[Any]:
    """Change a node that took a variable's handle to take its value. Returns the nodes that it adds."""
    dtype = variable.attr["dtype"].type
    if forwards(node):
        node.attr["T"].type = dtype
        node.attr.pop("_output_shapes", None)
        return []
    if node.op not in _ON_VALUES:
        raise ValueError(
            f"Cannot freeze the variable behind '{node.input[0]}', since '{node.name}' ({node.op}) needs it "
            "as a variable. Freeze a graph built for inference, or list it in variable_names_blacklist."
        )
    node.op, renames = _ON_VALUES[node.op]
    kept = {"_class": "_class", **renames}
    attrs = {new: node.attr[old] for old, new in kept.items() if old in node.attr}
    node.CopyFrom(NodeDef(name=node.name, op=node.op, input=node.input, attr=attrs))
    if node.op == "Shape":
        node.attr["T"].type = dtype
    if node.op != "GatherV2":
        return []
    # If the handle came into a loop, so must the axis.
    carrier = node.input[0].partition(":")[0]
    inside = [] if carrier == variable.name else ["^" + carrier]
    batch_dims = node.attr["batch_dims"].i if "batch_dims" in node.attr else 0
    axis = _constant(node.name + "/axis", batch_dims, dtypes.int32, inside)
    node.attr["Taxis"].type = dtypes.int32.as_datatype_enum
    node.input.insert(2, axis.name)
    return [axis]


def convert_variables_to_constants(
    sess: BaseSession,
    input_graph_def: Any,
    output_node_names: Sequence[str],
    variable_names_whitelist: Container[str] | None = None,
    variable_names_blacklist: Container[str] | None = None,
) -> Any:
    """The part of a graph that the outputs need, with a constant for each variable's value in `sess`."""
    needed = extract_sub_graph(input_graph_def, output_node_names)
    frozen = {
        node.name: node
        for node in needed.node
        if node.op in _VARIABLES
        and (variable_names_whitelist is None or node.name in variable_names_whitelist)
        and node.name not in (variable_names_blacklist or ())
    }
    values = sess.run({name: _value_of(sess.graph, name) for name in frozen}) if frozen else {}
    types = {name: node.attr["dtype"].type for name, node in frozen.items()}
    handles = [name for name, node in frozen.items() if node.op == "VarHandleOp"]
    added = {node.name: _take_value(node, frozen[source]) for node, source in carriers(needed.node, handles)}
    # Like TensorFlow's, the result has no version.
    result = GraphDef(library=needed.library)
    for node in needed.node:
        result.node.extend(added.get(node.name, ()))
        is_frozen = node.name in frozen
        result.node.append(_constant(node.name, values[node.name], types[node.name]) if is_frozen else node)
    _log.info("Converted %d variables to const ops.", len(frozen))
    return result


def listed_names(listed: str | None) -> list[str]:
    return [name for name in (listed or "").replace(" ", "").split(",") if name]


def restore_by_name(sess: BaseSession, checkpoint: PathLike) -> None:
    """Restore the variable ops of a bare graph, each from the key that is its name."""
    reader = load_checkpoint(checkpoint)
    for op in sess.graph.get_operations():
        if op.type in _VARIABLES and reader.has_tensor(op.name):
            assign = "AssignVariableOp" if op.type == "VarHandleOp" else "Assign"
            value = apply_op("Placeholder", [], dtype=op.attrs["dtype"])
            sess.run(apply_op(assign, [op.outputs[0], value]), {value: reader.get_tensor(op.name)})


def freeze_graph_with_def_protos(
    input_graph_def: Any,
    input_saver_def: Any,
    input_checkpoint: PathLike,
    output_node_names: str,
    restore_op_name: Any,
    filename_tensor_name: Any,
    output_graph: PathLike | None,
    clear_devices: bool,
    initializer_nodes: str | None,
    variable_names_whitelist: str = "",
    variable_names_blacklist: str = "",
    input_meta_graph_def: Any = None,
    input_saved_model_dir: PathLike | None = None,
    saved_model_tags: Sequence[str] | None = None,
    checkpoint_version: int = SaverDef.V2,
) -> Any:
    """Freeze a graph with a checkpoint's values. Lists of names are strings with commas.

    `restore_op_name` and `filename_tensor_name` have no effect, as in TensorFlow 1.15, and a checkpoint's
    version is read from its files.
    """
    if not output_node_names:
        raise ValueError("You need to supply the name of a node to --output_node_names.")
    with BaseSession(graph=Graph()) as sess:
        if input_saved_model_dir:
            input_graph_def = loader.load(sess, saved_model_tags or [], input_saved_model_dir).graph_def
        elif input_meta_graph_def:
            input_graph_def = input_meta_graph_def.graph_def
            if saver := import_meta_graph(input_meta_graph_def):
                saver.restore(sess, input_checkpoint)
        else:
            import_graph_def(input_graph_def, name="")
            if input_saver_def:
                Saver(saver_def=input_saver_def).restore(sess, input_checkpoint)
            else:
                restore_by_name(sess, input_checkpoint)
        # Otherwise TensorFlow skips them, so a script that passes "init" still freezes trained values.
        if not (input_saver_def or input_saved_model_dir):
            sess.run(listed_names(initializer_nodes))
        chosen = listed_names(variable_names_whitelist) or None, listed_names(variable_names_blacklist)
        frozen = convert_variables_to_constants(
            sess, input_graph_def, listed_names(output_node_names), *chosen
        )
    for node in frozen.node if clear_devices else ():
        node.device = ""
    if output_graph:
        write_message(output_graph, frozen, as_text=False)
    return frozen


def freeze_graph(
    input_graph: PathLike | None,
    input_saver: PathLike | None,
    input_binary: bool,
    input_checkpoint: PathLike,
    output_node_names: str,
    restore_op_name: Any,
    filename_tensor_name: Any,
    output_graph: PathLike | None,
    clear_devices: bool,
    initializer_nodes: str | None,
    variable_names_whitelist: str = "",
    variable_names_blacklist: str = "",
    input_meta_graph: PathLike | None = None,
    input_saved_model_dir: PathLike | None = None,
    saved_model_tags: str = "serve",
    checkpoint_version: int = SaverDef.V2,
) -> Any:
    """As `freeze_graph_with_def_protos`, from files: a graph, a meta graph or a SavedModel."""
    return freeze_graph_with_def_protos(
        read_message(input_graph, GraphDef, not input_binary) if input_graph else None,
        read_message(input_saver, SaverDef, not input_binary) if input_saver else None,
        input_checkpoint,
        output_node_names,
        restore_op_name,
        filename_tensor_name,
        output_graph,
        clear_devices,
        initializer_nodes,
        variable_names_whitelist,
        variable_names_blacklist,
        read_meta_graph_file(input_meta_graph) if input_meta_graph else None,
        input_saved_model_dir,
        listed_names(saved_model_tags),
        checkpoint_version,
    )
