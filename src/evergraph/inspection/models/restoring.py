"""Giving a stored graph's variables and tables their values, with none of its other side effects."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from tensorboard.compat.proto.saver_pb2 import SaverDef

from evergraph.formats.checkpoint import open_checkpoint, reading_from
from evergraph.graph import Graph, GraphKeys, Operation, Tensor
from evergraph.graph.walks import ancestors
from evergraph.inspection.models.confinement import check_sizes, trespassers
from evergraph.inspection.models.locating import VARIABLES, Kind, ModelFile
from evergraph.ops.core import DEFINITIONS, Effect, effects_of
from evergraph.saving.freezing import restore_by_name
from evergraph.saving.mismatches import check_needs, needs_of
from evergraph.saving.saved_model.loader import asset_paths, init_op_names
from evergraph.saving.saver import Saver
from evergraph.session import Session
from evergraph.variables import Variable

# For each variable or table that a step of the setup would have changed, why that step did not run.
Unready = dict[Operation, list[str]]


def asset_feeds(file: ModelFile, graph: Graph, is_trusted: bool) -> dict[Tensor, str]:
    """The path for each tensor that names one of a SavedModel's assets."""
    if not file.tag_sets:
        return {}
    paths = asset_paths(file.meta_graph, file.path)
    for path in () if is_trusted else paths.values():
        if not Path(path).resolve().is_relative_to(file.path.resolve()):
            raise ValueError(f"The asset {path} is a link to a file outside the model. --trust follows it.")
    return {graph.get_tensor_by_name(name): path for name, path in paths.items()}


def _steps(groups: Iterable[Tensor | Operation]) -> list[Operation]:
    """The ops behind `tf.group`s."""
    pending = [each.op if isinstance(each, Tensor) else each for each in groups]
    seen = set(pending)
    for op in pending:
        fresh = [each for each in op.control_inputs if op.type == "NoOp" and each not in seen]
        seen.update(fresh)
        pending += fresh
    return [op for op in pending if op.type != "NoOp"]


def _obstacles(steps: Sequence[Operation], feeds: dict[Tensor, str], is_trusted: bool) -> list[str]:
    lacking = [
        f"{op.name} ({op.type}) {'has no value' if op.type in DEFINITIONS else 'is not in evergraph'}"
        for op in ancestors(steps, feeds)
        if op.type == "Placeholder" or op.type not in DEFINITIONS
    ]
    return lacking + (
        [] if is_trusted else [f"{line}, which takes --trust" for line in trespassers(steps, feeds)]
    )


def _changed_state(step: Operation) -> list[Operation]:
    """The variables and tables that a step writes to."""
    writers = [op for op in ancestors([step]) if Effect.WRITES in effects_of(op.type)]
    handles = [each for op in writers for each in op.inputs[:1]]
    return [op for op in ancestors(handles) if Effect.HOLDS in effects_of(op.type)]


def _run_confined(
    session: Session, groups: Iterable[Tensor | Operation], feeds: dict[Tensor, str], is_trusted: bool
) -> Unready:
    """Run the steps that can and may run. The outputs may not need the others."""
    steps = _steps(groups)
    refused = {}
    if _obstacles(steps, feeds, is_trusted):
        refused = {step: lines for step in steps if (lines := _obstacles([step], feeds, is_trusted))}
    allowed = [step for step in steps if step not in refused]
    check_sizes(() if is_trusted else allowed, feeds)
    session.run(allowed, feeds)
    return {holder: lines for step, lines in refused.items() for holder in _changed_state(step)}


def _new_saver_def(graph: Graph) -> SaverDef | None:
    """For a graph that lists its variables and has no saver, as a Hub module does."""
    listed = [each for each in graph.get_collection(GraphKeys.GLOBAL_VARIABLES) if isinstance(each, Variable)]
    return Saver(listed).saver_def if listed else None


def _restore(file: ModelFile, session: Session, assets: dict[Tensor, str], is_trusted: bool) -> Unready:
    assert file.checkpoint is not None
    graph = session.graph
    with graph.as_default():
        names = file.meta_graph.saver_def if file.meta_graph.HasField("saver_def") else _new_saver_def(graph)
        if names is None:
            # Even a variable's op can wait for others.
            variables = [op for op in graph.get_operations() if op.type in VARIABLES]
            if not (refused := _obstacles(variables, {}, is_trusted)):
                check_sizes(() if is_trusted else variables, ())
                restore_by_name(session, file.checkpoint)
            return dict.fromkeys(variables, refused) if refused else {}
    restore = graph.as_graph_element(names.restore_op_name.partition(":")[0])
    path = graph.get_tensor_by_name(names.filename_tensor_name)
    reader = open_checkpoint(file.checkpoint)
    with reading_from(reader):
        check_needs(needs_of(restore, path), reader)
        return _run_confined(session, [restore], assets | {path: file.checkpoint}, is_trusted)


def _initializers(file: ModelFile, graph: Graph, stored: Sequence[Operation]) -> list[Tensor | Operation]:
    if file.kind is Kind.SAVED_MODEL and (names := init_op_names(file.meta_graph)):
        return [graph.as_graph_element(name) for name in names]
    # A frozen graph has no collections, so its tables' initializers are known by their types alone.
    tables = graph.get_collection(GraphKeys.TABLE_INITIALIZERS) or [
        op
        for op in stored
        if op.type.startswith("InitializeTable")
        or (op.type.startswith("LookupTableImport") and op.inputs[1].op.type == "Const")
    ]
    local = graph.get_collection(GraphKeys.LOCAL_VARIABLES)
    return [*tables, *(each.initializer for each in local if isinstance(each, Variable))]


def restore(
    file: ModelFile,
    session: Session,
    stored: Sequence[Operation],
    assets: dict[Tensor, str],
    is_trusted: bool,
) -> Unready:
    """Restore the checkpoint, and set up tables and local variables."""
    unready = _restore(file, session, assets, is_trusted) if file.checkpoint else {}
    return unready | _run_confined(session, _initializers(file, session.graph, stored), assets, is_trusted)
