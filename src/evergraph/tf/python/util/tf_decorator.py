"""`tensorflow.python.util.tf_decorator`."""

from evergraph.platform.tf_decorator import TFDecorator, make_decorator, rewrap, unwrap
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
