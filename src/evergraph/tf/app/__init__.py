"""`tf.app`."""

from evergraph.platform.app import run
from evergraph.tf import flags
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
