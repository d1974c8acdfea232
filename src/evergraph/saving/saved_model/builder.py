"""Writing a SavedModel."""

from __future__ import annotations

import filecmp
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import Any

from google.protobuf import any_pb2
from tensorboard.compat.proto.meta_graph_pb2 import AssetFileDef

from evergraph.formats.protos.saved_model_pb2 import SavedModel
from evergraph.graph import GraphKeys, Operation, Tensor, dtypes, get_collection, get_collection_ref
from evergraph.platform import gfile
from evergraph.platform.files import PathLike, accessing, local_path, sync_tree
from evergraph.runtime.session import BaseSession
from evergraph.saving.message_files import write_message
from evergraph.saving.saved_model import constants, signature_constants, tag_constants
from evergraph.saving.saved_model.loader import variables_path
from evergraph.saving.saved_model.signatures import predict_signature_def
from evergraph.saving.saver import Saver

_ASSET_TYPE = "type.googleapis.com/tensorflow.AssetFileDef"
_OP_SIGNATURES = (constants.INIT_OP_SIGNATURE_KEY, constants.TRAIN_OP_SIGNATURE_KEY)


class SavedModelBuilder:
    """Collects meta graphs that share one set of variables. `save` writes the main file, last of all."""

    def __init__(self, export_dir: PathLike) -> None:
        self._folder = os.fsdecode(export_dir)
        if gfile.exists(export_dir) and gfile.listdir(export_dir):
            raise AssertionError(
                "Export directory already exists, and isn't empty. Choose another, or delete what is in "
                f"{self._folder}"
            )
        gfile.makedirs(export_dir)
        self._model = SavedModel(saved_model_schema_version=constants.SAVED_MODEL_SCHEMA_VERSION)
        self._has_saved_variables = False

    def add_meta_graph_and_variables(
        self,
        sess: BaseSession,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Add the default graph, and write its variables. Call this once, before `add_meta_graph`."""
        if self._has_saved_variables:
            raise AssertionError("Graph state including variables and assets has already been saved.")
        saver = self._prepare(signature_def_map, assets_collection, main_op or legacy_init_op, saver)
        path = variables_path(self._folder)
        gfile.makedirs(os.path.dirname(path))
        saver.save(sess, path, write_meta_graph=False, write_state=False)
        self._has_saved_variables = True
        self._add(saver, tags, signature_def_map, clear_devices, strip_default_attrs)

    def add_meta_graph(
        self,
        tags: Iterable[str],
        signature_def_map: Mapping[str, Any] | None = None,
        assets_collection: Iterable[Tensor] | None = None,
        legacy_init_op: Operation | None = None,
        clear_devices: bool = False,
        main_op: Operation | None = None,
        strip_default_attrs: bool = False,
        saver: Saver | None = None,
    ) -> None:
        """Add the default graph as another view of the variables that were written."""
        if not self._has_saved_variables:
            raise AssertionError(
                "Graph state including variables and assets has not been saved yet. "
                "Call `add_meta_graph_and_variables()` first."
            )
        saver = self._prepare(signature_def_map, assets_collection, main_op or legacy_init_op, saver)
        self._add(saver, tags, signature_def_map, clear_devices, strip_default_attrs)

    def save(self, as_text: bool = False) -> bytes:
        """Write the main file, and return its path."""
        name = constants.SAVED_MODEL_FILENAME_PBTXT if as_text else constants.SAVED_MODEL_FILENAME_PB
        path = os.path.join(self._folder, name)
        with accessing(self._folder) as folder:
            sync_tree(folder)
        write_message(path, self._model, as_text)
        return os.fsencode(path)

    def _prepare(self, signatures: Any, assets: Any, main_op: Any, saver: Saver | None) -> Saver:
        """Check the signatures, and put the assets, the main op and a saver into the default graph."""
        for signature in (each for name, each in (signatures or {}).items() if name not in _OP_SIGNATURES):
            for key, info in [*signature.inputs.items(), *signature.outputs.items()]:
                if info.WhichOneof("encoding") is None or not info.dtype:
                    raise AssertionError(f"The TensorInfo of '{key}' needs a name and a dtype: {info}")
        for tensor in assets or ():
            asset = AssetFileDef(
                filename=self._copy_asset(_asset_path(tensor)), tensor_info={"name": tensor.name}
            )
            packed = any_pb2.Any(type_url=_ASSET_TYPE, value=asset.SerializeToString())
            get_collection_ref(constants.ASSETS_KEY).append(packed)
        if main_op is not None:
            if not isinstance(main_op, Operation):
                raise TypeError(f"main_op needs to be an Operation: {main_op!r}")
            for key in (constants.MAIN_OP_KEY, constants.LEGACY_INIT_OP_KEY):
                if get_collection(key):
                    raise ValueError(
                        f"Graph already contains one or more main ops under the collection {key}."
                    )
            get_collection_ref(constants.MAIN_OP_KEY).append(main_op)
        return saver or Saver(sharded=True, allow_empty=True)

    def _copy_asset(self, source: str) -> str:
        """Copy a file into the model, and return its name there. Different files never share a name."""
        folder, base = os.path.join(self._folder, constants.ASSETS_DIRECTORY), os.path.basename(source)
        gfile.makedirs(folder)
        for number in itertools.count():
            name = f"{base}_{number}" if number else base
            target = os.path.join(folder, name)
            if not gfile.exists(target):
                gfile.copy(source, target)
                break
            if gfile.exists(source) and filecmp.cmp(local_path(source), local_path(target), shallow=False):
                break
        return name

    def _add(
        self, saver: Saver, tags: Any, signatures: Any, clear_devices: bool, strip_defaults: bool
    ) -> None:
        meta_graph = saver.export_meta_graph(clear_devices=clear_devices, strip_default_attrs=strip_defaults)
        meta_graph.meta_info_def.tags.extend(tags)
        for key, signature in (signatures or {}).items():
            meta_graph.signature_def[key].CopyFrom(signature)
        self._model.meta_graphs.append(meta_graph)


def _asset_path(tensor: Any) -> str:
    if not (isinstance(tensor, Tensor) and tensor.op.type == "Const" and tensor.dtype is dtypes.string):
        raise TypeError(f"Asset path tensor must be a constant string Tensor, not {tensor!r}.")
    if tensor.op.attrs["value"].size != 1:
        raise TypeError(f"Asset path tensor must be a scalar, not {tensor!r}.")
    return os.fsdecode(tensor.op.attrs["value"].item())


def simple_save(
    session: BaseSession,
    export_dir: PathLike,
    inputs: Mapping[str, Any],
    outputs: Mapping[str, Any],
    legacy_init_op: Operation | None = None,
) -> None:
    """Write the default graph for serving, with one signature from `inputs` to `outputs`."""
    signatures = {
        signature_constants.DEFAULT_SERVING_SIGNATURE_DEF_KEY: predict_signature_def(inputs, outputs)
    }
    builder = SavedModelBuilder(export_dir)
    assets = get_collection(GraphKeys.ASSET_FILEPATHS)
    builder.add_meta_graph_and_variables(
        session, [tag_constants.SERVING], signatures, assets, legacy_init_op, clear_devices=True
    )
    builder.save()
