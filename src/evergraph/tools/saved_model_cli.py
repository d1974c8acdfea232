"""`saved_model_cli`: show, run and scan a SavedModel. Scripts parse its output, so that is TensorFlow's."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef, SignatureDef, TensorInfo
from tensorboard.compat.proto.types_pb2 import DataType

from evergraph.formats import pickles
from evergraph.formats.protos.example_pb2 import Example
from evergraph.graph import Graph
from evergraph.platform import gfile
from evergraph.platform.compat import as_bytes
from evergraph.platform.files import replacing
from evergraph.platform.tool_flags import reporting_errors
from evergraph.saving.meta_graph import ops_used_by_graph_def
from evergraph.saving.saved_model import loader
from evergraph.session import Session
from evergraph.tools.input_expressions import evaluate

_SCANNED_OPS = {"ReadFile", "WriteFile"}


def read_saved_model(saved_model_dir: str) -> Any:
    return loader.parse_saved_model(saved_model_dir)


def get_saved_model_tag_sets(saved_model_dir: str) -> list[list[str]]:
    return [list(each.meta_info_def.tags) for each in read_saved_model(saved_model_dir).meta_graphs]


def _tags(tag_set: str) -> list[str]:
    return [tag for tag in tag_set.split(",") if tag]


def get_meta_graph_def(saved_model_dir: str, tag_set: str) -> MetaGraphDef:
    """`tag_set` is the tags with commas between them."""
    return loader.find_meta_graph(saved_model_dir, _tags(tag_set))


def get_signature_def_map(saved_model_dir: str, tag_set: str) -> Mapping[str, SignatureDef]:
    return get_meta_graph_def(saved_model_dir, tag_set).signature_def


def _signature(meta_graph: MetaGraphDef, key: str) -> SignatureDef:
    if key not in meta_graph.signature_def:
        raise ValueError(
            f"There is no SignatureDef {key!r}. The keys are: {', '.join(sorted(meta_graph.signature_def))}"
        )
    return meta_graph.signature_def[key]


def _tensor_lines(info: TensorInfo) -> list[str]:
    sizes = ", ".join(str(dim.size) for dim in info.tensor_shape.dim)
    shape = "unknown_rank" if info.tensor_shape.unknown_rank else f"({sizes})"
    return [f"dtype: {DataType.Name(info.dtype)}", f"shape: {shape}", f"name: {info.name}"]


def _signature_lines(signature: SignatureDef) -> Iterator[str]:
    for role, infos in ("input", signature.inputs), ("output", signature.outputs):
        yield f"The given SavedModel SignatureDef contains the following {role}(s):"
        for key in sorted(infos):
            yield f"  {role}s['{key}'] tensor_info:"
            yield from (f"      {line}" for line in _tensor_lines(infos[key]))
    yield f"Method name is: {signature.method_name}"


def _shown(args: argparse.Namespace) -> Iterator[str]:
    if args.all:
        for meta_graph in sorted(
            read_saved_model(args.dir).meta_graphs, key=lambda x: list(x.meta_info_def.tags)
        ):
            tags = ", ".join(meta_graph.meta_info_def.tags)
            yield f"\nMetaGraphDef with tag-set: '{tags}' contains the following SignatureDefs:"
            for key in sorted(meta_graph.signature_def):
                yield f"\nsignature_def['{key}']:"
                yield from (f"  {line}" for line in _signature_lines(meta_graph.signature_def[key]))
    elif args.tag_set is None:
        yield "The given SavedModel contains the following tag-sets:"
        yield from (", ".join(sorted(tags)) for tags in sorted(get_saved_model_tag_sets(args.dir)))
    elif args.signature_def is None:
        keys = sorted(get_signature_def_map(args.dir, args.tag_set))
        yield "The given SavedModel MetaGraphDef contains SignatureDefs with the following keys:"
        yield from (f'SignatureDef key: "{key}"' for key in keys)
    else:
        yield from _signature_lines(
            _signature(get_meta_graph_def(args.dir, args.tag_set), args.signature_def)
        )


def show(args: argparse.Namespace) -> None:
    print(*_shown(args), sep="\n")


def scan_meta_graph_def(meta_graph_def: MetaGraphDef) -> None:
    """Print whether the graph has ReadFile or WriteFile ops. Other ops can use files too."""
    start = f"MetaGraph with tag set {meta_graph_def.meta_info_def.tags}"
    if found := _SCANNED_OPS.intersection(ops_used_by_graph_def(meta_graph_def.graph_def)):
        print(f"{start} contains the following blacklisted ops:", found)
    else:
        print(f"{start} does not contain blacklisted ops.")


def scan(args: argparse.Namespace) -> None:
    chosen = (
        [get_meta_graph_def(args.dir, args.tag_set)]
        if args.tag_set
        else read_saved_model(args.dir).meta_graphs
    )
    for meta_graph in chosen:
        scan_meta_graph_def(meta_graph)


def _pairs(text: str, form: str) -> Iterator[tuple[str, str]]:
    for item in filter(None, text.split(";")):
        key, has_value, value = item.partition("=")
        if not (key and has_value and value):
            raise RuntimeError(f'"{item}" has an incorrect format. Please follow "<input_key>={form}"')
        yield key, value


def preprocess_inputs_arg_string(inputs_str: str) -> dict[str, tuple[str, str | None]]:
    """For each input, its file and the name in that file, from "x=a.npy;y=b.npz[name]"."""
    found = {}
    for key, value in _pairs(inputs_str, "<filename>[<variable_name>]"):
        named = re.fullmatch(r"([^\[\]]+)\[([^\[\]]+)\]", value)
        found[key] = (named[1], named[2]) if named else (value, None)
    return found


def preprocess_input_exprs_arg_string(input_exprs_str: str) -> dict[str, Any]:
    return {key: evaluate(text) for key, text in _pairs(input_exprs_str, "<python expression>")}


def _serialized_example(features: Mapping[str, object]) -> bytes:
    example = Example()
    for name, values in features.items():
        if not (isinstance(values, list) and values and isinstance(values[0], float | int | str | bytes)):
            raise ValueError(f'The feature "{name}" must be a list of numbers or of strings, not {values!r}.')
        feature = example.features.feature[name]
        if isinstance(values[0], str | bytes):
            feature.bytes_list.value.extend(map(as_bytes, values))
        else:
            (feature.float_list if isinstance(values[0], float) else feature.int64_list).value.extend(values)
    return example.SerializeToString()


def preprocess_input_examples_arg_string(input_examples_str: str) -> dict[str, list[bytes]]:
    found = preprocess_input_exprs_arg_string(input_examples_str)
    for key, examples in found.items():
        if not (isinstance(examples, list) and all(isinstance(each, dict) for each in examples)):
            raise ValueError(f'tf.Example input must be a list of dictionaries, but "{key}" is {examples!r}')
    return {key: list(map(_serialized_example, examples)) for key, examples in found.items()}


def _from_file(path: str, name: str | None) -> Any:
    with open(path, "rb") as file:
        start = file.read(2)
        file.seek(0)
        if start == b"\x93N":
            return pickles.load_npy(file)
        stored = pickles.load_npz(path) if start == b"PK" else pickles.load(file)
    if name is not None:
        if not isinstance(stored, Mapping) or name not in stored:
            raise RuntimeError(f"Input file {path} holds nothing named {name}.")
        return stored[name]
    if start == b"PK" and len(stored) != 1:
        raise RuntimeError(f"Input file {path} contains more than one ndarrays. Name one, as {path}[name].")
    return next(iter(stored.values())) if start == b"PK" else stored


def load_inputs_from_input_arg_string(
    inputs_str: str, input_exprs_str: str, input_examples_str: str
) -> dict[str, Any]:
    """The value for each input. Examples replace expressions, and those replace files."""
    files = {key: _from_file(*place) for key, place in preprocess_inputs_arg_string(inputs_str).items()}
    expressions = preprocess_input_exprs_arg_string(input_exprs_str)
    return files | expressions | preprocess_input_examples_arg_string(input_examples_str)


def _output_path(outdir: str, key: str, overwrite: bool) -> str:
    """The key comes from the model's file, so it must not lead out of the folder."""
    path = os.path.join(outdir, f"{key}.npy")
    if os.path.isabs(key) or not Path(os.path.abspath(path)).is_relative_to(os.path.abspath(outdir)):
        raise ValueError(f"The output key {key!r} is not safe as a file's name.")
    if os.path.exists(path) and not overwrite:
        raise RuntimeError(f'Output file {path} already exists. Add "--overwrite" to overwrite it.')
    return path


def run_saved_model_with_feed_dict(
    saved_model_dir: str,
    tag_set: str,
    signature_def_key: str,
    input_tensor_key_feed_dict: Mapping[str, Any],
    outdir: str | None,
    overwrite_flag: bool,
    worker: str | None = None,
    init_tpu: bool = False,
    tf_debug: bool = False,
) -> None:
    """Print a signature's outputs, and with `outdir` save each as a .npy file."""
    if init_tpu or tf_debug:
        raise ValueError(
            f"evergraph's saved_model_cli does not have {'--init_tpu' if init_tpu else '--tf_debug'}."
        )
    signature = _signature(get_meta_graph_def(saved_model_dir, tag_set), signature_def_key)
    for key in input_tensor_key_feed_dict.keys() - signature.inputs.keys():
        raise ValueError(f'"{key}" is not a valid input key. Please choose from {sorted(signature.inputs)}.')
    feeds = {signature.inputs[key].name: value for key, value in input_tensor_key_feed_dict.items()}
    names = {key: signature.outputs[key].name for key in sorted(signature.outputs)}
    paths = {key: _output_path(outdir, key, overwrite_flag) for key in names} if outdir else {}
    with Session(worker or "", Graph()) as session:
        loader.load(session, _tags(tag_set), saved_model_dir)
        results = session.run(names, feeds)
    for key, value in results.items():
        print(f"Result for output key {key}:\n{value}")
        if key in paths:
            gfile.makedirs(os.path.dirname(paths[key]))
            with replacing(paths[key]) as file:
                np.save(file, value)
            print(f"Output {key} is saved to {paths[key]}")


def run(args: argparse.Namespace) -> None:
    if not (args.inputs or args.input_exprs or args.input_examples):
        raise ValueError("At least one of --inputs, --input_exprs or --input_examples must be required")
    feeds = load_inputs_from_input_arg_string(args.inputs, args.input_exprs, args.input_examples)
    options = {"worker": args.worker, "init_tpu": args.init_tpu, "tf_debug": args.tf_debug}
    run_saved_model_with_feed_dict(
        args.dir, args.tag_set, args.signature_def, feeds, args.outdir, args.overwrite, **options
    )


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("saved_model_cli", description="Show, run or scan a SavedModel.")
    parser.add_argument("-v", "--version", action="version", version="0.1.0")
    commands = parser.add_subparsers(required=True)
    showing, running, scanning = (commands.add_parser(each.__name__) for each in (show, run, scan))
    for command, function in (showing, show), (running, run), (scanning, scan):
        command.set_defaults(func=function)
        command.add_argument("--dir", required=True, help="the SavedModel's folder")
        command.add_argument("--tag_set", required=command is running, help="a graph's tags, with commas")
        if command is not scanning:
            command.add_argument("--signature_def", required=command is running, metavar="KEY")
    showing.add_argument("--all", action="store_true", help="every graph and signature")
    running.add_argument("--inputs", default="", help="as x=a.npy;y=b.npz[name]")
    running.add_argument("--input_exprs", default="", help="as x=np.ones((1, 3))")
    running.add_argument("--input_examples", default="", help='as x=[{"age": [22]}]')
    running.add_argument("--outdir", help="where to save each output")
    running.add_argument("--worker", help="a session's target")
    for flag in ("--overwrite", "--tf_debug", "--init_tpu"):
        running.add_argument(flag, action="store_true")
    return parser


@reporting_errors()
def main() -> None:
    args = create_parser().parse_args()
    args.func(args)
