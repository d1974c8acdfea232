"""What keeps a stored graph from running: ops that evergraph lacks, and whatever else import refuses."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

import evergraph.tf  # noqa: F401  Some ops are defined outside `ops`, and this loads them.
from evergraph import all_ops, errors  # noqa: F401
from evergraph.formats.protos.saved_model_pb2 import SavedModel
from evergraph.graph import Graph
from evergraph.inspection.check.findings import Finding, Verdict
from evergraph.ops.core import DEFINITIONS
from evergraph.saving.importing.functions import LOWERED
from evergraph.saving.importing.graph_def import import_nodes
from evergraph.saving.importing.upgrading import is_upgraded
from evergraph.saving.message_files import read_message


def _meta_graphs_in(path: Path) -> list[Any]:
    if path.stem == "saved_model":
        return list(read_message(path, SavedModel).meta_graphs)
    if path.suffix.lower() == ".meta":
        return [read_message(path, MetaGraphDef)]
    return [MetaGraphDef(graph_def=read_message(path, GraphDef))]


def _refusals(meta_graphs: list[Any]) -> Iterator[Finding]:
    for meta_graph in meta_graphs:
        try:
            with Graph().as_default():
                import_nodes(meta_graph.graph_def, None, None, "", meta_graph.meta_info_def.stripped_op_list)
        except (ValueError, TypeError, NotImplementedError, errors.OpError) as error:
            problem = f"cannot be imported ({str(error).strip().splitlines()[0].rstrip('.')})"
            yield Finding(Verdict.BROKEN, "graph", problem, "Export it again from its program.")


def _can_run(op_type: str) -> bool:
    # A stored graph has only the name of a Python callback, and never its code.
    return "PyFunc" not in op_type and (op_type in DEFINITIONS or op_type in LOWERED or is_upgraded(op_type))


def _foreign_nodes(graph_def: Any) -> Iterator[Any]:
    functions = {function.signature.name: function for function in graph_def.library.function}
    for nodes in (graph_def.node, *(function.node_def for function in functions.values())):
        yield from (node for node in nodes if node.op not in functions and not _can_run(node.op))


def check_graph_file(path: Path, was_named: bool) -> list[Finding]:
    try:
        meta_graphs = _meta_graphs_in(path)
    except OSError as error:
        if was_named:
            raise
        # Label maps, configurations and other tools' files have these endings too.
        return [Finding(Verdict.NOTE, "file", "does not hold a graph", f"If it should: {error}")]
    by_type = defaultdict(list)
    for node in (node for each in meta_graphs for node in _foreign_nodes(each.graph_def)):
        by_type[node.op].append(node.name)
    return [
        Finding(
            Verdict.MISSING,
            op_type,
            f"is an op that evergraph cannot run ({len(nodes)} of them, the first named {nodes[0]!r})",
            "Runs that do not need it still work: feed its output, or fetch around it.",
        )
        for op_type, nodes in sorted(by_type.items())
    ] or list(_refusals(meta_graphs))
