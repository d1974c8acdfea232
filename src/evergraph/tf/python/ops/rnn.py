"""`tensorflow.python.ops.rnn`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.layers.recurrent.sizes import concat_sizes as _concat
    from evergraph.layers.recurrent.static_rnn import _reversed_steps as _reverse_seq
    from evergraph.layers.recurrent.stepping import output_dtype as _infer_state_dtype
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.rnn import (
        best_effort_input_batch_size as _best_effort_input_batch_size,
        transpose_batch_time as _transpose_batch_time,
    )
    from evergraph.tf.nn import (
        bidirectional_dynamic_rnn,
        dynamic_rnn,
        raw_rnn,
        static_bidirectional_rnn,
        static_rnn,
        static_state_saving_rnn,
    )
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import constant_op, dtypes, ops, tensor_shape, tensor_util
    from evergraph.tf.python.keras.engine import base_layer
    from evergraph.tf.python.ops import (
        array_ops,
        control_flow_ops,
        control_flow_util,
        math_ops,
        rnn_cell_impl,
        tensor_array_ops,
        variable_scope as vs,
    )
    from evergraph.tf.python.util import deprecation, nest

__getattr__ = lazy_names(__name__)
