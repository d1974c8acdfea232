"""`tensorflow.python.ops.nn`."""

import math
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_args
    from evergraph.graph import renamed as deprecated_argument_lookup
    from evergraph.tf.nn import (
        bidirectional_dynamic_rnn,
        dynamic_rnn,
        raw_rnn,
        sigmoid,
        static_rnn,
        static_state_saving_rnn,
        tanh,
    )
    from evergraph.tf.python.compat import compat
    from evergraph.tf.python.distribute import distribution_strategy_context as ds
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import (
        constant_op,
        dtypes,
        errors_impl,
        function,
        graph_util,
        ops,
        random_seed,
        sparse_tensor,
        tensor_shape,
        tensor_util,
    )
    from evergraph.tf.python.ops import (
        array_ops,
        candidate_sampling_ops,
        check_ops,
        clip_ops,
        control_flow_ops,
        custom_gradient,
        data_flow_grad,
        data_flow_ops,
        embedding_ops,
        functional_ops,
        gen_array_ops,
        gen_candidate_sampling_ops,
        gen_ctc_ops,
        gen_nn_ops,
        gen_sparse_ops,
        inplace_ops,
        linalg_ops,
        math_ops,
        nn_ops,
        random_ops,
        resource_variable_ops,
        rnn_cell,
        sparse_ops,
        variables,
    )
    from evergraph.tf.python.ops.losses import util as losses_util
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import deprecation, nest

__getattr__ = lazy_names(
    __name__,
    "evergraph.tf.python.ops.ctc_ops",
    "evergraph.tf.python.ops.nn_impl",
    "evergraph.tf.python.ops.nn_ops",
    "evergraph.tf.python.ops.candidate_sampling_ops",
    "evergraph.tf.python.ops.embedding_ops",
)
