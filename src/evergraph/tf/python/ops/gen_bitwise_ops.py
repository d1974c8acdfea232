"""`tensorflow.python.ops.gen_bitwise_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.bitwise import bitwise_and, bitwise_or, bitwise_xor, invert, left_shift, right_shift

__getattr__ = op_builders(
    __name__, """BitwiseAnd BitwiseOr BitwiseXor Invert LeftShift PopulationCount RightShift"""
)
