"""`tf.autograph.experimental`."""

from evergraph.ops.control_flow.autograph import do_not_convert
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
