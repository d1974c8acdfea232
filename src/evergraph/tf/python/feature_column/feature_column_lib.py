"""`tensorflow.python.feature_column.feature_column_lib`."""

import abc
import math
from typing import TYPE_CHECKING

import numpy as np

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.feature_column import (
        dense_features,
        feature_column as fc_old,
        feature_column_v2 as fc,
        feature_column_v2 as fc_lib,
        sequence_feature_column as sfc_lib,
    )
    from evergraph.tf.python.framework import sparse_tensor as sparse_tensor_lib, tensor_shape
    from evergraph.tf.python.keras import initializers, utils
    from evergraph.tf.python.keras.engine import training
    from evergraph.tf.python.keras.utils import generic_utils
    from evergraph.tf.python.layers import base
    from evergraph.tf.python.ops import (
        array_ops,
        check_ops,
        control_flow_ops,
        embedding_ops,
        init_ops,
        lookup_ops,
        math_ops,
        nn_ops,
        parsing_ops,
        resource_variable_ops,
        sparse_ops,
        string_ops,
        template,
        variables,
    )
    from evergraph.tf.python.platform import tf_logging as logging
    from evergraph.tf.python.training import checkpoint_utils
    from evergraph.tf.python.training.tracking import tracking
    from evergraph.tf.python.util import deprecation, nest

__getattr__ = lazy_names(
    __name__,
    "evergraph.tf.python.feature_column.dense_features",
    "evergraph.tf.python.feature_column.feature_column",
    "evergraph.tf.python.feature_column.feature_column_v2",
    "evergraph.tf.python.feature_column.sequence_feature_column",
)
