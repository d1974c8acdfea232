"""`tensorflow.python.util.all_util`."""

from evergraph.platform.tf_export import make_all, remove_undocumented
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
