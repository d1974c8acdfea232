"""Where a variable lies inside a larger one."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

from evergraph.graph.naming import prepend_scope, strip_scope


class SaveSliceInfo:
    """Tells a saver to store a variable as one slice of the variable `full_name`."""

    def __init__(
        self,
        full_name: Any = None,
        full_shape: Any = None,
        var_offset: Any = None,
        var_shape: Any = None,
        save_slice_info_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        if (proto := save_slice_info_def) is not None:
            full_name = prepend_scope(proto.full_name, import_scope)
            full_shape, var_offset, var_shape = map(
                list, (proto.full_shape, proto.var_offset, proto.var_shape)
            )
        self.full_name = full_name
        self.full_shape = full_shape
        self.var_offset = var_offset
        self.var_shape = var_shape

    @property
    def spec(self) -> str:
        """The slice as checkpoints spell it, such as "7 2 3,2:0,2"."""
        extents = ":".join(f"{offset},{size}" for offset, size in zip(self.var_offset, self.var_shape))
        return f"{' '.join(map(str, self.full_shape))} {extents}"

    def to_proto(self, export_scope: str | None = None) -> Any:
        """The `SaveSliceInfoDef`, or None if the whole lies outside `export_scope`."""
        from tensorboard.compat.proto.variable_pb2 import SaveSliceInfoDef

        if export_scope is not None and not self.full_name.startswith(export_scope):
            return None
        return SaveSliceInfoDef(
            full_name=strip_scope(self.full_name, export_scope),
            full_shape=self.full_shape,
            var_offset=self.var_offset,
            var_shape=self.var_shape,
        )


@dataclasses.dataclass(frozen=True)
class PartitionInfo:
    """Tells an initializer the shape of the whole variable, and where its part starts."""

    full_shape: Sequence[int]
    var_offset: Sequence[int]

    def single_slice_dim(self, shape: Sequence[int]) -> int:
        """The axis along which a part of `shape` was cut, or 0 if it is the whole."""
        cut = [
            axis for axis, (size, full) in enumerate(zip(shape, self.full_shape, strict=True)) if size != full
        ]
        if len(cut) > 1:
            raise ValueError(f"Shape {shape} is cut from {self.full_shape} along more than one axis: {cut}.")
        return cut[0] if cut else 0

    def single_offset(self, shape: Sequence[int]) -> int:
        """Where the part starts along that axis."""
        return self.var_offset[self.single_slice_dim(shape)]
