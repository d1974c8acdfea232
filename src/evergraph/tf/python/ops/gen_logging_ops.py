"""`tensorflow.python.ops.gen_logging_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import Assert, timestamp

__getattr__ = op_builders(
    __name__,
    """Assert AudioSummary AudioSummaryV2 HistogramSummary ImageSummary MergeSummary Print PrintV2
    ScalarSummary TensorSummary TensorSummaryV2 Timestamp""",
)
