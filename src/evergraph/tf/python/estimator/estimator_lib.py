"""`tensorflow.python.estimator.estimator_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf.estimator import (
        BaselineClassifier,
        BaselineEstimator,
        BaselineRegressor,
        BinaryClassHead,
        DNNClassifier,
        DNNEstimator,
        DNNLinearCombinedClassifier,
        DNNLinearCombinedEstimator,
        DNNLinearCombinedRegressor,
        DNNRegressor,
        Estimator,
        EstimatorSpec,
        EvalSpec,
        Exporter,
        FinalExporter,
        Head,
        LatestExporter,
        LinearClassifier,
        LinearEstimator,
        LinearRegressor,
        LogisticRegressionHead,
        ModeKeys,
        MultiClassHead,
        MultiHead,
        MultiLabelHead,
        PoissonRegressionHead,
        RegressionHead,
        RunConfig,
        TrainSpec,
        VocabInfo,
        WarmStartSettings,
        add_metrics,
        classifier_parse_example_spec,
        regressor_parse_example_spec,
        train_and_evaluate,
    )
    from evergraph.tf.estimator.experimental import (
        call_logit_fn,
        dnn_logit_fn_builder,
        linear_logit_fn_builder,
        make_early_stopping_hook,
        stop_if_higher_hook,
        stop_if_lower_hook,
        stop_if_no_decrease_hook,
        stop_if_no_increase_hook,
    )
    from evergraph.tf.estimator.tpu import TPUEstimator
    from evergraph.tf.python.estimator import estimator as estimator_lib
    from evergraph.tf.python.estimator.export import export_lib as export
    from evergraph.tf.python.estimator.inputs import inputs
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.ops import init_ops, state_ops, variable_scope
    from evergraph.tf.python.platform import gfile, tf_logging
    from evergraph.tf.python.summary import summary_iterator
    from evergraph.tf.python.training import training_util

__getattr__ = lazy_names(__name__)
