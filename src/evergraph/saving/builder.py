"""The ops of a Saver. They are 1.15's, so each side can run a saver that the other exported."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from typing import Any

from tensorboard.compat.proto.saver_pb2 import SaverDef

import evergraph.ops.io  # noqa: F401
from evergraph import ops
from evergraph.graph import (
    DeviceSpec,
    Graph,
    Operation,
    SaveableObject,
    SaveSpec,
    Tensor,
    apply_op,
    colocate_with,
    constant,
    control_dependencies,
    device,
    name_scope,
)
from evergraph.saving import variable_saveables
from evergraph.variables import PartitionedVariable

Saveables = Sequence[SaveableObject]


class BaseSaverBuilder:
    """Builds the ops of a Saver, with one restore op for each tensor. Subclasses may change either kind."""

    SaveSpec = SaveSpec
    SaveableObject = SaveableObject
    VariableSaveable = variable_saveables.ReferenceVariableSaveable
    ResourceVariableSaveable = variable_saveables.ResourceVariableSaveable

    def __init__(self, write_version: int = SaverDef.V2) -> None:
        if write_version not in (SaverDef.V1, SaverDef.V2):
            raise RuntimeError(
                f"Unexpected write_version: {write_version!r}. Use SaverDef.V2 or SaverDef.V1."
            )
        self._write_version = write_version

    def build(
        self,
        names_to_saveables: Any,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        filename: str | None = "model",
    ) -> Any:
        """Add the ops, and return the `SaverDef` that names them."""
        saveables = variable_saveables.validate_and_slice_inputs(names_to_saveables)
        restored = variable_saveables.to_restore(saveables)
        with name_scope(name, "save", [saveable.op for saveable in saveables]):
            default = ops.placeholder_with_default(filename or "model", (), "filename")
            path = ops.placeholder_with_default(default, (), "Const")
            if sharded:
                saved = self.add_sharded_save(path, saveables)
                shards = [
                    self._add_restore_shard(path, shard, number, restore_sequentially, reshape)
                    for number, shard in enumerate(_by_device(restored))
                ]
                restore = ops.group(*shards, name="restore_all")
            else:
                saved = self._add_save(path, saveables)
                restore = ops.group(
                    *self._assigns(path, restored, -1, restore_sequentially, reshape), name="restore_all"
                )
        _name_partitioned_variables(path.graph)
        return SaverDef(
            filename_tensor_name=path.name,
            save_tensor_name=saved.name,
            restore_op_name=restore.name,
            max_to_keep=max_to_keep,
            sharded=sharded,
            keep_checkpoint_every_n_hours=keep_checkpoint_every_n_hours,
            version=self._write_version,
        )

    def save_op(self, filename_tensor: Tensor, saveables: Saveables) -> Operation:
        """The op that writes `saveables` to one file."""
        specs = _specs(saveables)
        tensors = [spec.tensor for spec in specs]
        inputs = [
            filename_tensor,
            [spec.name for spec in specs],
            [spec.slice_spec for spec in specs],
            tensors,
        ]
        if self._write_version == SaverDef.V1:
            return apply_op("SaveSlices", inputs, "save")
        return apply_op("SaveV2", inputs)

    def restore_op(self, filename_tensor: Tensor, saveable: Any, preferred_shard: int) -> list[Tensor]:
        """The stored value of each of the saveable's specs."""
        return [_restore(filename_tensor, [spec])[0] for spec in saveable.specs]

    def bulk_restore(
        self, filename_tensor: Tensor, saveables: Saveables, preferred_shard: int, restore_sequentially: bool
    ) -> list[Tensor]:
        """The stored values of all the specs, in order."""
        tensors = []
        for saveable in saveables:
            with device(on_cpu(saveable.device) if saveable.device else None):
                tensors += self.restore_op(filename_tensor, saveable, preferred_shard)
        return tensors

    def sharded_filename(self, filename_tensor: Tensor, shard: int, num_shards: Tensor) -> Tensor:
        return apply_op("ShardedFilename", [filename_tensor, shard, num_shards])

    def _add_save(self, path: Tensor, saveables: Saveables) -> Tensor:
        """`path`, once it has been written."""
        save = self.save_op(path, saveables)
        with name_scope("control_dependency") as scope, colocate_with(path), control_dependencies([save]):
            return ops.identity(path, name=scope)

    def add_sharded_save(self, path: Tensor, saveables: Saveables) -> Tensor:
        """Write one shard for each device. The result names the checkpoint."""
        shards = _by_device(saveables)
        is_v1 = self._write_version == SaverDef.V1
        stem = path if is_v1 else ops.strings.string_join([path, f"_temp_{uuid.uuid4().hex}/part"])
        count = constant(len(shards), name="num_shards")
        names, saves = [], []
        for number, shard in enumerate(shards):
            with device(shard[0].device if is_v1 else on_cpu(shard[0].device)):
                names.append(self.sharded_filename(stem, number, count))
                saves.append(self._add_save(names[-1], shard).op)
        with control_dependencies(saves):
            if is_v1:
                return apply_op("ShardedFilespec", [path, count])
            with device(on_cpu(shards[-1][0].device)):
                merge = apply_op("MergeV2Checkpoints", [names, path])
                with control_dependencies([merge]):
                    return ops.identity(path)

    def _add_restore_shard(
        self, path: Tensor, shard: Saveables, number: int, sequentially: bool, reshape: bool
    ) -> Operation:
        with device(shard[0].device):
            return ops.group(*self._assigns(path, shard, number, sequentially, reshape), name="restore_shard")

    def _assigns(
        self, path: Tensor, saveables: Saveables, shard: int, sequentially: bool, reshape: bool
    ) -> list[Any]:
        values = iter(self.bulk_restore(path, saveables, shard, sequentially))
        return [
            saveable.restore(
                [next(values) for _ in saveable.specs],
                [_shape_of(spec.tensor) for spec in saveable.specs] if reshape else None,
            )
            for saveable in saveables
        ]


class BulkSaverBuilder(BaseSaverBuilder):
    """The default builder, which reads all tensors with one op."""

    def bulk_restore(
        self, filename_tensor: Tensor, saveables: Saveables, preferred_shard: int, restore_sequentially: bool
    ) -> list[Tensor]:
        with device("cpu:0"):
            return _restore(filename_tensor, _specs(saveables))


def on_cpu(name: str) -> str:
    """The first CPU of the task that has the device `name`."""
    return DeviceSpec.from_string(name).replace(device_type="CPU", device_index=0).to_string()


def _name_partitioned_variables(graph: Graph) -> None:
    """A stored collection holds only a partitioned variable's name, so a tensor must bear that name."""
    for items in list(graph._collections.values()):
        for item in items:
            if isinstance(item, PartitionedVariable) and item.name not in graph._operations:
                with graph.as_default():
                    item.as_tensor()


def _specs(saveables: Saveables) -> list[SaveSpec]:
    return [spec for saveable in saveables for spec in saveable.specs]


def _restore(path: Tensor, specs: Sequence[SaveSpec]) -> list[Tensor]:
    names, slices = [spec.name for spec in specs], [spec.slice_spec for spec in specs]
    return ops.io.restore_v2(path, names, slices, [spec.dtype.base_dtype for spec in specs])


def _shape_of(tensor: Any) -> Any:
    return tensor.shape if tensor.shape.is_fully_defined() else ops.shape(tensor)


def _by_device(saveables: Saveables) -> list[list[SaveableObject]]:
    shards: dict[str, list[SaveableObject]] = {}
    for saveable in saveables:
        shards.setdefault(saveable.device, []).append(saveable)
    return [shards[name] for name in sorted(shards)]
