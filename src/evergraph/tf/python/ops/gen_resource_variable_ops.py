"""`tensorflow.python.ops.gen_resource_variable_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export

__getattr__ = op_builders(
    __name__,
    """AssignAddVariableOp AssignSubVariableOp AssignVariableOp ConsumeMutexLock DestroyResourceOp
    MutexLock MutexV2 ReadVariableOp ResourceGather ResourceGatherNd ResourceScatterAdd
    ResourceScatterDiv ResourceScatterMax ResourceScatterMin ResourceScatterMul ResourceScatterSub
    ResourceScatterUpdate VarHandleOp VarIsInitializedOp VariableShape""",
)
