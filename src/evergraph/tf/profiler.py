"""`tf.profiler`."""

from evergraph.diagnostics.profiler import ProfileOptionBuilder
from evergraph.diagnostics.profiler import profile
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
