"""`tf.estimator.export`."""

from evergraph.estimator.export.outputs import ClassificationOutput
from evergraph.estimator.export.outputs import ExportOutput
from evergraph.estimator.export.outputs import PredictOutput
from evergraph.estimator.export.outputs import RegressionOutput
from evergraph.estimator.export.receivers import ServingInputReceiver
from evergraph.estimator.export.receivers import TensorServingInputReceiver
from evergraph.estimator.export.receivers import build_parsing_serving_input_receiver_fn
from evergraph.estimator.export.receivers import build_raw_serving_input_receiver_fn
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
