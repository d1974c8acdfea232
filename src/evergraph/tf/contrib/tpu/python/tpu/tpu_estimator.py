"""`tensorflow.contrib.tpu.python.tpu.tpu_estimator`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import estimator_export
    from evergraph.tf import Summary
    from evergraph.tf.core.framework import variable_pb2
    from evergraph.tf.core.protobuf import config_pb2
    from evergraph.tf.estimator.tpu import TPUEstimator, TPUEstimatorSpec
    from evergraph.tf.python.client import session as tf_session
    from evergraph.tf.python.data.ops import dataset_ops
    from evergraph.tf.python.data.util import nest as data_nest
    from evergraph.tf.python.distribute.cluster_resolver import tpu_cluster_resolver
    from evergraph.tf.python.estimator import estimator as estimator_lib, model_fn as model_fn_lib
    from evergraph.tf.python.estimator.export import export_output as export_output_lib
    from evergraph.tf.python.framework import constant_op, dtypes, errors, function, ops
    from evergraph.tf.python.ops import (
        array_ops,
        batch_ops,
        check_ops,
        control_flow_ops,
        control_flow_util,
        init_ops,
        math_ops,
        resource_variable_ops,
        state_ops,
        summary_ops_v2 as contrib_summary,
        variable_scope,
        variables,
    )
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.saved_model import tag_constants
    from evergraph.tf.python.summary import summary
    from evergraph.tf.python.tpu import tpu_function
    from evergraph.tf.python.training import (
        basic_session_run_hooks,
        evaluation,
        session_run_hook,
        training,
        training_util,
    )
    from evergraph.tf.python.util import function_utils, nest, tf_inspect

__getattr__ = lazy_names(__name__)
