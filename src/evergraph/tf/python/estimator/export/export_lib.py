"""`tensorflow.python.estimator.export.export_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.estimator.export.receivers import build_supervised_input_receiver_fn_from_input_fn
    from evergraph.estimator.export_saved_model import EXPORT_TAG_MAP
    from evergraph.tf.estimator.experimental import build_raw_supervised_input_receiver_fn
    from evergraph.tf.estimator.export import (
        ClassificationOutput,
        ExportOutput,
        PredictOutput,
        RegressionOutput,
        ServingInputReceiver,
        TensorServingInputReceiver,
        build_parsing_serving_input_receiver_fn,
        build_raw_serving_input_receiver_fn,
    )
    from evergraph.tf.python.estimator.export import export_lib

__getattr__ = lazy_names(__name__)
