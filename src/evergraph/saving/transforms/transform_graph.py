"""`TransformGraph`, and its language of transforms with parameters."""

from __future__ import annotations

import collections
import logging
import re
from collections.abc import Callable, Iterator, Sequence

from tensorboard.compat.proto.graph_pb2 import GraphDef

from evergraph import errors
from evergraph.graph import Dims, DType, dtypes
from evergraph.platform.compat import as_str
from evergraph.saving.transforms import batch_norms, constants, fusing, nodes
from evergraph.saving.transforms.editing import Editor

_CALL = re.compile(r'\s*(\w+)(?:\(((?:"[^"]*"|[^")])*)\))?\s*')
_PARAMETER = re.compile(r'[\s,]*(\w+)\s*=\s*(?:"([^"]*)"|([^\s,"]+))[\s,]*')
_ABSENT = """backport_tensor_array_v3 flatten_atrous_conv freeze_requantization_ranges fuse_remote_graph
    insert_logging place_remote_graph_arguments quantize_nodes sparsify_gather"""


class _Parameters(collections.defaultdict[str, list[str]]):
    def one(self, name: str, default: str | None = None) -> str:
        given = self[name] or ([] if default is None else [default])
        if len(given) != 1:
            raise ValueError(f"It expects exactly one '{name}' parameter")
        return given[0]

    def flag(self, name: str, default: bool) -> bool:
        if (text := self.one(name, str(int(default)))) not in ("true", "1", "false", "0"):
            raise ValueError(f"Couldn't interpret the {name} argument as a boolean: {text}")
        return text in ("true", "1")

    def count(self, name: str, default: int) -> int:
        if not (text := self.one(name, str(default))).isdecimal():
            raise ValueError(f"Couldn't interpret the {name} argument as a number: {text}")
        return int(text)


def _placeholder_type(name: str, shape: str) -> tuple[DType, Dims]:
    sizes = [int(each) for each in shape.split(",") if each.strip()]
    dims = tuple(size if size >= 0 else None for size in sizes)
    return dtypes.as_dtype({"float": "float32", "double": "float64", "half": "float16"}.get(name, name)), dims


def _strip_unused_nodes(editor: Editor, given: _Parameters) -> None:
    usual = given.one("type", "float"), given.one("shape", "")
    types = dict.fromkeys(editor.inputs, _placeholder_type(*usual))
    names, kinds, shapes = given["name"], given["type_for_name"], given["shape_for_name"]
    if len(kinds) not in (0, len(names)) or len(shapes) not in (0, len(names)):
        raise ValueError("You must pass a 'type_for_name' and a 'shape_for_name' for every 'name'")
    for index, name in enumerate(names):
        types[name] = _placeholder_type(
            kinds[index] if kinds else usual[0], shapes[index] if shapes else usual[1]
        )
    nodes.strip_unused_nodes(editor, types)


def _fold_constants(editor: Editor, given: _Parameters) -> None:
    if given.flag("clear_output_shapes", True):
        nodes.rename_attribute(editor, "_output_shapes", None, "*")
    nodes.keep_needed(editor)
    constants.fold_constants(editor)
    nodes.keep_needed(editor)


def _remove_nodes(editor: Editor, given: _Parameters) -> None:
    nodes.remove_nodes(editor, given["op"] or [given.one("op")], given.count("max_inputs", 1))


def _round_weights(editor: Editor, given: _Parameters) -> None:
    if not (steps := given.count("num_steps", 256)):
        raise ValueError("num_steps must be at least 1")
    constants.round_weights(editor, steps)


_TRANSFORMS: dict[str, Callable[[Editor, _Parameters], None]] = {
    "add_default_attributes": lambda editor, _: nodes.add_default_attributes(editor),
    "backport_concatv2": lambda editor, _: nodes.backport_concatv2(editor),
    "fold_batch_norms": lambda editor, _: batch_norms.fold_multiplications(editor),
    "fold_constants": _fold_constants,
    "fold_old_batch_norms": lambda editor, _: batch_norms.fold_normalizations(editor),
    "fuse_pad_and_conv": lambda editor, _: fusing.fuse_convolutions(editor, (False,), (True,)),
    "fuse_resize_and_conv": lambda editor, _: fusing.fuse_convolutions(editor, (True,), (False,)),
    "fuse_resize_pad_and_conv": lambda editor, _: fusing.fuse_convolutions(editor, (True,), (True,)),
    "merge_duplicate_nodes": lambda editor, _: nodes.merge_duplicate_nodes(editor),
    "obfuscate_names": lambda editor, _: nodes.obfuscate_names(editor),
    "quantize_weights": lambda editor, given: constants.quantize_weights(
        editor, given.count("minimum_size", 1024)
    ),
    "remove_attribute": lambda editor, given: nodes.rename_attribute(
        editor, given.one("attribute_name"), None, given.one("op_name", "*")
    ),
    "remove_control_dependencies": lambda editor, _: nodes.remove_control_dependencies(editor),
    "remove_device": lambda editor, _: nodes.set_device(editor, ""),
    "remove_nodes": _remove_nodes,
    "rename_attribute": lambda editor, given: nodes.rename_attribute(
        editor, given.one("old_attribute_name"), given.one("new_attribute_name"), given.one("op_name", "*")
    ),
    "rename_op": lambda editor, given: nodes.rename_op(
        editor, given.one("old_op_name"), given.one("new_op_name")
    ),
    "round_weights": _round_weights,
    "set_device": lambda editor, given: nodes.set_device(
        editor, given.one("device"), given.flag("if_default", False)
    ),
    "sort_by_execution_order": lambda editor, _: nodes.sort_by_execution_order(editor),
    "strip_unused_nodes": _strip_unused_nodes,
}


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    position = 0
    while text[position:].strip():
        if not (found := pattern.match(text, position)):
            raise errors.InvalidArgumentError.of(
                f"Cannot read the transforms from here on: {text[position:]}"
            )
        position = found.end()
        yield found


def _parsed(text: str) -> Iterator[tuple[str, _Parameters]]:
    for call in _matches(_CALL, text):
        if (name := call[1]) in _ABSENT.split():
            raise errors.UnimplementedError.of(f"evergraph does not have the graph transform {name}.")
        if name not in _TRANSFORMS:
            raise errors.InvalidArgumentError.of(f"Transform '{name}' not recognized.")
        given = _Parameters(list)
        for parameter in _matches(_PARAMETER, call[2] or ""):
            given[parameter[1]].append(parameter[3] or parameter[2])
        yield name, given


def TransformGraph(
    input_graph_def: GraphDef, inputs: Sequence[str], outputs: Sequence[str], transforms: Sequence[str]
) -> GraphDef:
    """A new graph, after each of `transforms`, such as "remove_nodes(op=Identity)", in turn."""
    graph_def = GraphDef()
    graph_def.CopyFrom(input_graph_def)
    for name, given in list(_parsed(" ".join(map(as_str, transforms)))):
        try:
            editor = Editor(graph_def, map(as_str, inputs), map(as_str, outputs))
            _TRANSFORMS[name](editor, given)
            graph_def = editor.result()
        except (ValueError, TypeError, errors.OpError) as error:
            if not {"true", "1"}.intersection(given["ignore_errors"]):
                raise errors.InvalidArgumentError.of(f"{name}: {error}") from error
            logging.getLogger("tensorflow").error("%s: Ignoring error %s", name, error)
    return graph_def
