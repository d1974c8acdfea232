"""The ops. The most used families share this flat namespace; the others load at their first use."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from evergraph.graph import constant
from evergraph.graph.families import LATE_FAMILIES
from evergraph.ops.array import *
from evergraph.ops.control_flow import *
from evergraph.ops.math import *
from evergraph.ops.nn import *
from evergraph.ops.placeholder import identity, no_op, placeholder, placeholder_with_default
from evergraph.ops.random import *
from evergraph.ops.state import *

_LATE = (
    *("updates", "io", "strings", "sparse", "summaries", "linalg", "image", "lookup", "parsing", "queues"),
    *("recurrent", "signal", "distributions", "tensor_lists", "inference", "retired", "ragged.ragged_ops"),
)
LATE_FAMILIES += [f"{__name__}.{family}" for family in _LATE]

if TYPE_CHECKING:
    from evergraph.ops import (
        distributions,
        image,
        io,
        linalg,
        lookup,
        parsing,
        queues,
        recurrent,
        signal,
        sparse,
        strings,
        summaries,
        updates,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in _LATE:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return importlib.import_module(f"{__name__}.{name}")
