"""`tf.compat`."""

from evergraph import tf as v1
from evergraph.graph.dimension import dimension_value
from evergraph.graph.shapes import dimension_at_index
from evergraph.platform.compat import (
    as_bytes,
    as_str,
    as_str_any,
    as_text,
    bytes_or_text_types,
    complex_types,
    forward_compatibility_horizon,
    forward_compatible,
    integral_types,
    path_to_str,
    real_types,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
