"""`tensorflow.contrib.rnn.python.ops.core_rnn_cell`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.layers.recurrent.linear import (
        BIAS_VARIABLE_NAME as _BIAS_VARIABLE_NAME,
        WEIGHTS_VARIABLE_NAME as _WEIGHTS_VARIABLE_NAME,
        Linear as _Linear,
        linear as _linear,
    )
    from evergraph.tf.contrib.rnn import EmbeddingWrapper, InputProjectionWrapper, OutputProjectionWrapper
    from evergraph.tf.nn.rnn_cell import RNNCell
    from evergraph.tf.python.framework import constant_op, dtypes, ops
    from evergraph.tf.python.ops import (
        array_ops,
        embedding_ops,
        init_ops,
        math_ops,
        nn_ops,
        rnn_cell_impl,
        variable_scope as vs,
    )
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
