"""Reading a SavedModel."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from tensorboard.compat.proto.meta_graph_pb2 import AssetFileDef, MetaGraphDef

from evergraph.formats.protos.saved_model_pb2 import SavedModel
from evergraph.graph.naming import prepend_scope
from evergraph.platform import gfile
from evergraph.platform.files import PathLike
from evergraph.runtime.session import BaseSession
from evergraph.saving.import_meta_graph import import_with_saver
from evergraph.saving.message_files import naming_file, read_message
from evergraph.saving.saved_model import constants

_FILENAMES = (constants.SAVED_MODEL_FILENAME_PB, constants.SAVED_MODEL_FILENAME_PBTXT)


def _model_file(export_dir: PathLike) -> str | None:
    return next(
        filter(gfile.exists, (os.path.join(os.fsdecode(export_dir), name) for name in _FILENAMES)), None
    )


def variables_path(export_dir: PathLike) -> str:
    return os.path.join(os.fsdecode(export_dir), constants.VARIABLES_DIRECTORY, constants.VARIABLES_FILENAME)


def maybe_saved_model_directory(export_dir: PathLike) -> bool:
    """Whether the folder has a SavedModel's main file. It is not read."""
    return _model_file(export_dir) is not None


def parse_saved_model(export_dir: PathLike) -> Any:
    """The `SavedModel` message in a folder. Raises OSError if it is missing or damaged."""
    if (path := _model_file(export_dir)) is None:
        raise OSError(
            f"SavedModel file does not exist at: {os.fsdecode(export_dir)}/{{{'|'.join(_FILENAMES)}}}"
        )
    return read_message(path, SavedModel, as_text=path.endswith("txt"))


def find_meta_graph(export_dir: PathLike, tags: Iterable[str]) -> Any:
    """The stored `MetaGraphDef` that has exactly these tags."""
    meta_graphs, wanted = parse_saved_model(export_dir).meta_graphs, set(tags)
    for meta_graph in meta_graphs:
        if set(meta_graph.meta_info_def.tags) == wanted:
            return meta_graph
    raise RuntimeError(
        f"MetaGraphDef associated with tags {tags} could not be found in SavedModel "
        f"{os.fsdecode(export_dir)}. It has: {[list(other.meta_info_def.tags) for other in meta_graphs]}"
    )


def _stored(meta_graph: Any, key: str, kind: str) -> Any:
    # Indexing the map would add the key.
    return getattr(meta_graph.collection_def[key], kind).value if key in meta_graph.collection_def else []


def asset_paths(meta_graph: Any, export_dir: PathLike) -> dict[str, str]:
    """For each tensor that held an asset's path, where that file is now."""
    packed = _stored(meta_graph, constants.ASSETS_KEY, "any_list")
    assets = meta_graph.asset_file_def or [AssetFileDef.FromString(item.value) for item in packed]
    folder = os.path.join(os.fsdecode(export_dir), constants.ASSETS_DIRECTORY)
    for asset in assets:
        if (name := PurePath(asset.filename)).anchor or ".." in name.parts:
            raise ValueError(f"The asset {asset.filename!r} of this SavedModel lies outside {folder}.")
    return {asset.tensor_info.name: os.path.join(folder, asset.filename) for asset in assets}


def init_op_names(meta_graph: Any) -> list[str]:
    key = constants.INIT_OP_SIGNATURE_KEY
    if key in meta_graph.signature_def:
        return [info.name for info in meta_graph.signature_def[key].outputs.values()]
    listed = (
        _stored(meta_graph, key, "node_list") for key in (constants.MAIN_OP_KEY, constants.LEGACY_INIT_OP_KEY)
    )
    return list(next(filter(None, listed), []))


def load(
    sess: BaseSession,
    tags: Iterable[str],
    export_dir: PathLike,
    import_scope: str | None = None,
    **saver_kwargs: Any,
) -> Any:
    """Add the graph with these tags to the session's, restore it, run its main op, and return its message."""
    meta_graph = find_meta_graph(export_dir, tags)
    restore_into(sess, meta_graph, export_dir, import_scope, **saver_kwargs)
    return meta_graph


def restore_into(
    sess: BaseSession,
    meta_graph: MetaGraphDef,
    export_dir: PathLike,
    import_scope: str | None = None,
    **saver_kwargs: Any,
) -> None:
    assets = asset_paths(meta_graph, export_dir)
    with sess.graph.as_default():
        with naming_file(export_dir):
            saver, scope = import_with_saver(meta_graph, import_scope=import_scope, **saver_kwargs)
        if saver is not None:
            saver.restore(sess, variables_path(export_dir))
    if names := init_op_names(meta_graph):
        feed = {prepend_scope(name, scope): path for name, path in assets.items()}
        sess.run([prepend_scope(name, scope) for name in names], feed)
