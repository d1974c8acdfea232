"""`tensorflow.python.ops.summary_op_util`."""

from evergraph.ops.summaries.merging import collect, summary_scope
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
