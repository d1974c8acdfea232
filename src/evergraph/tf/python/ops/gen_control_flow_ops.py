"""`tensorflow.python.ops.gen_control_flow_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import no_op

__getattr__ = op_builders(
    __name__,
    """Abort ControlTrigger Enter Exit LoopCond Merge NextIteration NoOp RefEnter RefExit RefMerge
    RefNextIteration RefSelect RefSwitch Switch""",
)
