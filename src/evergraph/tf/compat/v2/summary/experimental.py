"""`tf.compat.v2.summary.experimental`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.summary.writing import get_step, set_step, summary_scope, write_raw_pb

__getattr__ = shared_names(__name__)
