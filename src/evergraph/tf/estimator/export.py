"""`tf.estimator.export`."""

from evergraph.estimator.export.outputs import (
    ClassificationOutput,
    ExportOutput,
    PredictOutput,
    RegressionOutput,
)
from evergraph.estimator.export.receivers import (
    ServingInputReceiver,
    TensorServingInputReceiver,
    build_parsing_serving_input_receiver_fn,
    build_raw_serving_input_receiver_fn,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
