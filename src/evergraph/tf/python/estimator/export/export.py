"""`tensorflow.python.estimator.export.export`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.estimator.export.receivers import (
        SupervisedInputReceiver,
        UnsupervisedInputReceiver,
        build_supervised_input_receiver_fn_from_input_fn,
    )
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator.experimental import build_raw_supervised_input_receiver_fn
    from evergraph.tf.estimator.export import (
        ServingInputReceiver,
        TensorServingInputReceiver,
        build_parsing_serving_input_receiver_fn,
        build_raw_serving_input_receiver_fn,
    )

__getattr__ = lazy_names(__name__)
