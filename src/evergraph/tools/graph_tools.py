"""The flags of `freeze_graph`, `strip_unused`, `optimize_for_inference` and `import_pb_to_tensorboard`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from tensorboard.compat.proto.graph_pb2 import GraphDef

from evergraph.graph import Graph, dtypes
from evergraph.platform.files import PathLike
from evergraph.platform.tool_flags import parse_flags, reporting_errors
from evergraph.saving.file_writer import FileWriter
from evergraph.saving.freezing import freeze_graph, listed_names
from evergraph.saving.importing import import_graph_def
from evergraph.saving.message_files import read_message, write_message
from evergraph.saving.strip_unused import strip_unused_from_files
from evergraph.saving.transforms.optimize_for_inference import optimize_for_inference

_FLOAT = dtypes.float32.as_datatype_enum


def freeze_main(unused_args: Sequence[str], flags: argparse.Namespace) -> None:
    if flags.checkpoint_version not in (1, 2):
        raise ValueError(f"Invalid checkpoint version (must be '1' or '2'): {flags.checkpoint_version}")
    freeze_graph(**vars(flags))


@reporting_errors()
def run_freeze_graph() -> None:
    flags = parse_flags(
        "Replace a graph's variables with a checkpoint's values. Lists of names have commas.",
        input_graph="",
        input_saver="",
        input_checkpoint="",
        checkpoint_version=2,
        output_graph="",
        input_binary=False,
        output_node_names="",
        restore_op_name="save/restore_all",
        filename_tensor_name="save/Const:0",
        clear_devices=True,
        initializer_nodes="",
        variable_names_whitelist="",
        variable_names_blacklist="",
        input_meta_graph="",
        input_saved_model_dir="",
        saved_model_tags="serve",
    )
    if not (flags.input_graph or flags.input_meta_graph or flags.input_saved_model_dir):
        raise ValueError("Give --input_graph, --input_meta_graph or --input_saved_model_dir.")
    freeze_main([], flags)


@reporting_errors()
def run_strip_unused() -> None:
    flags = parse_flags(
        "Keep the part of a graph between some inputs and outputs.",
        input_graph="",
        input_binary=False,
        output_graph="",
        output_binary=True,
        input_node_names="",
        output_node_names="",
        placeholder_type_enum=_FLOAT,
    )
    strip_unused_from_files(**vars(flags))


@reporting_errors()
def run_optimize_for_inference() -> None:
    flags = parse_flags(
        "Strip a graph for inference, fold its batch normalizations and fuse its convolutions.",
        input="",
        output="",
        input_names="",
        output_names="",
        frozen_graph=True,
        placeholder_type_enum=str(_FLOAT),
        toco_compatible=False,
    )
    if not (flags.output and flags.output_names):
        raise ValueError("Give --output and --output_names.")
    types = [int(each) for each in listed_names(flags.placeholder_type_enum)]
    optimized = optimize_for_inference(
        read_message(flags.input, GraphDef, as_text=not flags.frozen_graph),
        listed_names(flags.input_names),
        listed_names(flags.output_names),
        types[0] if len(types) == 1 else types,
        flags.toco_compatible,
    )
    write_message(flags.output, optimized, as_text=not flags.frozen_graph)


def import_to_tensorboard(model_dir: PathLike, log_dir: PathLike) -> None:
    """Write the graph in the file `model_dir` as an event that TensorBoard draws."""
    with Graph().as_default() as graph:
        import_graph_def(read_message(model_dir, GraphDef))
        FileWriter(log_dir, graph).close()
    print(f"Wrote the graph. `tensorboard --logdir={log_dir!s}` draws it.")


@reporting_errors()
def run_import_pb_to_tensorboard() -> None:
    flags = parse_flags("Write a stored graph for TensorBoard.", model_dir="", log_dir="")
    if not (flags.model_dir and flags.log_dir):
        raise ValueError("Give --model_dir and --log_dir.")
    import_to_tensorboard(flags.model_dir, flags.log_dir)
