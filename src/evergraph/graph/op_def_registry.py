"""The signatures of all op types as protocol buffers."""

from __future__ import annotations

import functools
from typing import Any

from evergraph.graph.serialization import op_list
from evergraph.graph.signatures import op_types


@functools.cache
def get_registered_ops() -> dict[str, Any]:
    """Each `OpDef` by its name, whether or not evergraph can run the op."""
    return {op_def.name: op_def for op_def in op_list(op_types()).op}


def TF_GetAllOpList() -> bytes:
    """A serialized `OpList`, as the C API hands it out."""
    return op_list(op_types()).SerializeToString()


def TF_GetBuffer(buffer: bytes) -> bytes:
    return bytes(buffer)
