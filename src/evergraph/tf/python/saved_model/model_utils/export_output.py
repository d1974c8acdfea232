"""`tensorflow.python.saved_model.model_utils.export_output`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.estimator.export import ClassificationOutput, ExportOutput, PredictOutput, RegressionOutput

__getattr__ = lazy_names(__name__)
