"""`tensorflow.python.saved_model.model_utils`."""

from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__, "evergraph.tf.python.saved_model.model_utils.export_output")
