"""`tensorflow.python.autograph.pyct.transformer`."""

from evergraph.ops.control_flow.transformer import Base
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
