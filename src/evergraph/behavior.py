"""The switches with which a program asks for TensorFlow 1's behaviour, or for a compiler."""

from __future__ import annotations

import contextlib
from contextlib import AbstractContextManager
from typing import Any

from evergraph.eager.execution import disable_eager_execution
from evergraph.graph import executing_eagerly
from evergraph.graph.shapes import disable_v2_tensorshape
from evergraph.variables.creators import disable_resource_variables


def disable_v2_behavior() -> None:
    """Go back to graphs, `Dimension` objects and reference variables. The other switches are always off."""
    disable_eager_execution()
    disable_v2_tensorshape()
    disable_resource_variables()


def disable_control_flow_v2() -> None:
    """Ask for conditionals and loops made of `Switch` and `Merge`, which they always are."""


def control_flow_v2_enabled() -> bool:
    """Whether conditionals and loops are built as `If` and `While` ops. They never are."""
    return False


def disable_tensor_equality() -> None:
    """Ask for `==` on tensors to compare identity, which it always does."""


def jit_scope(
    compile_ops: Any = True, separate_compiled_gradients: bool = False
) -> AbstractContextManager[None]:
    """Mark ops for XLA. The hint changes no result, and evergraph plans whole runs its own way."""
    if executing_eagerly():
        raise RuntimeError("xla.experimental.jit_scope is not supported when eager execution is enabled.")
    return contextlib.nullcontext()
