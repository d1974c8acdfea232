"""`tensorflow.python.ops.gen_state_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export

__getattr__ = op_builders(
    __name__,
    """Assign AssignAdd AssignSub CountUpTo DestroyTemporaryVariable IsVariableInitialized
    ResourceCountUpTo ResourceScatterNdAdd ResourceScatterNdSub ResourceScatterNdUpdate ScatterAdd
    ScatterDiv ScatterMax ScatterMin ScatterMul ScatterNdAdd ScatterNdSub ScatterNdUpdate ScatterSub
    ScatterUpdate TemporaryVariable Variable VariableV2""",
)
