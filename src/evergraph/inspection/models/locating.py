"""From a path to the kind of model that is there, its stored graph and its checkpoint. Nothing is built."""

from __future__ import annotations

import dataclasses
import enum
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from tensorboard.compat.proto.graph_pb2 import GraphDef
from tensorboard.compat.proto.meta_graph_pb2 import MetaGraphDef

from evergraph.formats.checkpoint.locating import shard_pattern
from evergraph.formats.hdf5 import is_hdf5_file
from evergraph.formats.model_files import MODEL_SUFFIXES, foreign_format, is_saved_model, models_in
from evergraph.formats.protos.saved_model_pb2 import SavedModel
from evergraph.saving.checkpoint_state import get_checkpoint_state
from evergraph.saving.message_files import read_message
from evergraph.saving.saved_model.loader import variables_path

VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_CHECKPOINT_PART = re.compile(r"(\.index|\.meta|(\.data)?-[\d?]{5}-of-[\d?]{5})$")
MAX_SCOPE_DEPTH = 200
_MOST_LISTED = 8


class Kind(enum.StrEnum):
    FROZEN_GRAPH = "frozen graph"
    GRAPH = "graph with variables"
    META_GRAPH = "meta graph"
    SAVED_MODEL = "SavedModel"
    HUB_MODULE = "Hub module"
    KERAS = "Keras model"


@dataclasses.dataclass
class ModelFile:
    kind: Kind
    # The folder of a SavedModel or a Hub module, and otherwise the file.
    path: Path
    # A bare graph is wrapped in one, and a Keras file's is empty.
    meta_graph: MetaGraphDef = dataclasses.field(default_factory=MetaGraphDef)
    checkpoint: str | None = None
    tag_sets: list[list[str]] = dataclasses.field(default_factory=list)


def find_model(given: str, tags: Collection[str] | None = None, checkpoint: str | None = None) -> ModelFile:
    """`given` is a file, a checkpoint's prefix or one of its files, or a folder with one model."""
    path = Path(given)
    if is_saved_model(path):
        found = _from_file(
            next(filter(Path.is_file, (path / "saved_model.pb", path / "saved_model.pbtxt"))), tags
        )
    elif path.is_dir():
        return find_model(str(_only_model_in(path)), tags, checkpoint)
    else:
        found = _from_file(_graph_file(given), tags)
    if any(node.name.count("/") >= MAX_SCOPE_DEPTH for node in found.meta_graph.graph_def.node):
        raise ValueError(f"{found.path} has name scopes that are nested past the limit of {MAX_SCOPE_DEPTH}.")
    if tags is not None and not found.tag_sets:
        raise ValueError(f"{given} is a {found.kind}, and only SavedModels and Hub modules have tags.")
    if checkpoint is not None:
        if found.kind in (Kind.FROZEN_GRAPH, Kind.KERAS):
            raise ValueError(f"{given} is a {found.kind}, which holds its weights and takes no checkpoint.")
        found.checkpoint = _named_checkpoint(checkpoint)
    return found


def _graph_file(given: str) -> Path:
    prefix = _CHECKPOINT_PART.sub("", given)
    if os.path.isfile(prefix + ".meta"):
        return Path(prefix + ".meta")
    if os.path.isfile(prefix + ".index"):
        folder = Path(prefix).parent
        if is_saved_model(folder.absolute().parent) and folder.absolute().name == "variables":
            raise ValueError(f"{given} holds a SavedModel's weights. Name the folder above `variables`.")
        raise ValueError(
            f"{given} is a checkpoint, which holds weights and no graph, and {prefix}.meta is not there. "
            "Name the graph's file and give this as --checkpoint, or use `evergraph checkpoint list`."
        )
    if not os.path.isfile(given):
        raise ValueError(f"{given} does not exist.")
    return Path(given)


def _from_file(path: Path, tags: Collection[str] | None) -> ModelFile:
    if what := foreign_format(path):
        raise ValueError(f"{path} {what}")
    if is_hdf5_file(str(path)):
        return ModelFile(Kind.KERAS, path)
    # The name is only a first guess: people call a frozen graph saved_model.pb, too.
    likeliest = (
        SavedModel
        if path.stem == "saved_model"
        else MetaGraphDef
        if path.name.endswith(".meta")
        else GraphDef
    )
    failures = []
    for kind in dict.fromkeys((likeliest, GraphDef, MetaGraphDef, SavedModel)):
        try:
            message = read_message(path, kind)
        except OSError as error:
            failures.append(error)
            continue
        if kind is SavedModel and message.meta_graphs and message.meta_graphs[0].graph_def.node:
            return _saved_model(message, path.parent, tags)
        if kind is MetaGraphDef and message.graph_def.node:
            # A saver that is given a folder's name writes files named only ".meta" and ".index".
            prefix = str(path).removesuffix(".meta") or os.path.join(os.curdir, "")
            return ModelFile(Kind.META_GRAPH, path, message, _checkpoint_at(prefix))
        if kind is GraphDef and message.node and all(node.op for node in message.node):
            if not any(node.op in VARIABLES for node in message.node):
                return ModelFile(Kind.FROZEN_GRAPH, path, MetaGraphDef(graph_def=message))
            # An Estimator writes this file beside its checkpoints. Any other graph may be another model's.
            beside = _latest_in(path.parent) if path.name == "graph.pbtxt" else None
            return ModelFile(Kind.GRAPH, path, MetaGraphDef(graph_def=message), beside)
    raise ValueError(
        f"{path} holds no TensorFlow graph and no Keras model. {failures[0] if failures else ''}"
    )


def _saved_model(stored: SavedModel, folder: Path, tags: Collection[str] | None) -> ModelFile:
    kind = Kind.HUB_MODULE if (folder / "tfhub_module.pb").exists() else Kind.SAVED_MODEL
    tag_sets = [sorted(each.meta_info_def.tags) for each in stored.meta_graphs]
    usual = [["serve"], [], *(tag_sets if len(tag_sets) == 1 else ())]
    for wanted in usual if tags is None else [sorted(set(tags))]:
        if wanted in tag_sets:
            meta_graph = stored.meta_graphs[tag_sets.index(wanted)]
            return ModelFile(kind, folder, meta_graph, _checkpoint_at(variables_path(folder)), tag_sets)
    listed = "; ".join(repr(",".join(each)) for each in tag_sets) or "none"
    raise ValueError(f"Choose one of the graphs of {folder} with --tags. Its sets of tags are: {listed}.")


def _checkpoint_at(prefix: str) -> str | None:
    if os.path.isfile(prefix + ".index") or (os.path.isfile(prefix) and not prefix.endswith(MODEL_SUFFIXES)):
        return prefix
    return shard_pattern(prefix)


def _latest_in(folder: Path) -> str | None:
    """By its name alone, since the state file of a downloaded model holds its author's paths."""
    state = get_checkpoint_state(folder)
    name = re.split(r"[/\\]", state.model_checkpoint_path)[-1] if state else ""
    return _checkpoint_at(str(folder / name)) if name else None


def _named_checkpoint(given: str) -> str:
    found = (
        _latest_in(Path(given)) if os.path.isdir(given) else _checkpoint_at(_CHECKPOINT_PART.sub("", given))
    )
    if found is None:
        raise ValueError(f"There is no checkpoint at {given}. Give its prefix, or one of its files.")
    return found


def _only_model_in(folder: Path) -> Path:
    found = models_in(folder)
    latest = _latest_in(folder)
    if latest and (meta := Path(latest + ".meta")) in found:
        found = [each for each in found if each == meta or each.suffix not in (".meta", ".pbtxt")]
    if found and all(each.is_dir() and each.name.isdecimal() for each in found):
        return max(found, key=lambda each: int(each.name))  # versions, as TensorFlow Serving keeps them
    if len(found) == 1:
        return found[0]
    raise ValueError(
        f"{folder} holds several models. Name one: {_listed(found)}."
        if found
        else f"{folder} holds no model."
    )


def _listed(paths: Sequence[Path]) -> str:
    more = f" and {len(paths) - _MOST_LISTED} more" if len(paths) > _MOST_LISTED else ""
    return ", ".join(map(str, paths[:_MOST_LISTED])) + more
