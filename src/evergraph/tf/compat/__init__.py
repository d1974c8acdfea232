"""`tf.compat`."""

from evergraph.platform.compat import as_bytes
from evergraph.platform.compat import as_str
from evergraph.platform.compat import as_str_any
from evergraph.platform.compat import as_text
from evergraph.platform.compat import bytes_or_text_types
from evergraph.platform.compat import complex_types
from evergraph.platform.compat import forward_compatibility_horizon
from evergraph.platform.compat import forward_compatible
from evergraph.platform.compat import integral_types
from evergraph.platform.compat import path_to_str
from evergraph.platform.compat import real_types
from evergraph.graph.dimension import dimension_value
from evergraph.graph.shapes import dimension_at_index
from evergraph import tf as v1
from evergraph.tf.compat import v2
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
