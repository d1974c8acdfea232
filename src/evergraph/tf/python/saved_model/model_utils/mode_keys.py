"""`tensorflow.python.saved_model.model_utils.mode_keys`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.estimator import ModeKeys as EstimatorModeKeys

__getattr__ = lazy_names(__name__)
