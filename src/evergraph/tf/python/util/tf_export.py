"""`tensorflow.python.util.tf_export`."""

from evergraph.platform.tf_export import api_export, estimator_export, keras_export, tf_export
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
