"""`SaverDef`: the names of a saver's ops, in and out of a scope."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from tensorboard.compat.proto.saver_pb2 import SaverDef

from evergraph.graph.naming import strip_scope

_NAME_FIELDS = ("filename_tensor_name", "save_tensor_name", "restore_op_name")


def renamed(saver_def: SaverDef, rename: Callable[[str, str], str], scope: str) -> SaverDef:
    result = SaverDef()
    result.CopyFrom(saver_def)
    for field in _NAME_FIELDS:
        setattr(result, field, rename(getattr(saver_def, field), scope))
    return result


class StoredSaver(NamedTuple):
    """A saver as an export sees it."""

    saver_def: SaverDef

    def to_proto(self, export_scope: str | None = None) -> SaverDef | None:
        if export_scope is None:
            return self.saver_def
        if not all(getattr(self.saver_def, field).startswith(export_scope) for field in _NAME_FIELDS):
            return None
        return renamed(self.saver_def, strip_scope, export_scope)
