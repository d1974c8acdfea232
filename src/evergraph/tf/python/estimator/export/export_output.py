"""`tensorflow.python.estimator.export.export_output`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator.export import (
        ClassificationOutput,
        ExportOutput,
        PredictOutput,
        RegressionOutput,
    )
    from evergraph.tf.python.estimator.export import export_output

__getattr__ = lazy_names(__name__)
