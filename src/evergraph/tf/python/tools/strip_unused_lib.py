"""`tensorflow.python.tools.strip_unused_lib`."""

from evergraph.saving.strip_unused import strip_unused
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
