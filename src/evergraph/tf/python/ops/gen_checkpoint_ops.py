"""`tensorflow.python.ops.gen_checkpoint_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export

__getattr__ = op_builders(__name__, """GenerateVocabRemapping LoadAndRemapMatrix""")
