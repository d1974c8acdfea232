"""`tensorflow.contrib.rnn.python.ops.rnn_cell`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.layers.recurrent.linear import Linear as _Linear
    from evergraph.tf.contrib.layers.python.layers import layers
    from evergraph.tf.contrib.rnn import (
        AttentionCellWrapper,
        BidirectionalGridLSTMCell,
        CompiledWrapper,
        Conv1DLSTMCell,
        Conv2DLSTMCell,
        Conv3DLSTMCell,
        ConvLSTMCell,
        CoupledInputForgetGateLSTMCell,
        GLSTMCell,
        GridLSTMCell,
        HighwayWrapper,
        IndRNNCell,
        IndyGRUCell,
        IndyLSTMCell,
        IntersectionRNNCell,
        LayerNormBasicLSTMCell,
        NASCell,
        PhasedLSTMCell,
        SRUCell,
        TimeFreqLSTMCell,
        UGRNNCell,
    )
    from evergraph.tf.contrib.rnn.python.ops import core_rnn_cell
    from evergraph.tf.python.framework import constant_op, dtypes, op_def_registry, ops, tensor_shape
    from evergraph.tf.python.keras import activations, initializers
    from evergraph.tf.python.keras.engine import input_spec
    from evergraph.tf.python.ops import (
        array_ops,
        clip_ops,
        control_flow_ops,
        gen_array_ops,
        init_ops,
        math_ops,
        nn_impl,
        nn_ops,
        partitioned_variables,
        random_ops,
        rnn_cell_impl,
        variable_scope as vs,
    )
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
