"""`tensorflow.python.ops.rnn_cell_impl`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated
    from evergraph.layers.recurrent.cell import assert_like_rnncell, zero_state_tensors as _zero_state_tensors
    from evergraph.layers.recurrent.linear import (
        BIAS_VARIABLE_NAME as _BIAS_VARIABLE_NAME,
        WEIGHTS_VARIABLE_NAME as _WEIGHTS_VARIABLE_NAME,
    )
    from evergraph.layers.recurrent.sizes import concat_sizes as _concat
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.rnn import LayerRNNCell
    from evergraph.tf.nn.rnn_cell import (
        BasicLSTMCell,
        BasicRNNCell,
        DeviceWrapper,
        DropoutWrapper,
        GRUCell,
        LSTMCell,
        LSTMStateTuple,
        LSTMStateTuple as _LSTMStateTuple,
        MultiRNNCell,
        ResidualWrapper,
        RNNCell,
    )
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import constant_op, dtypes, ops, tensor_shape, tensor_util
    from evergraph.tf.python.keras import activations, initializers
    from evergraph.tf.python.keras.engine import input_spec
    from evergraph.tf.python.keras.utils import tf_utils
    from evergraph.tf.python.layers import base as base_layer
    from evergraph.tf.python.ops import (
        array_ops,
        clip_ops,
        init_ops,
        math_ops,
        nn_ops,
        partitioned_variables,
        variable_scope as vs,
        variables as tf_variables,
    )
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.training.tracking import base as trackable
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
