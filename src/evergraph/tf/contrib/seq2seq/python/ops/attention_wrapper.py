"""`tensorflow.contrib.seq2seq.python.ops.attention_wrapper`."""

import functools
import math
from typing import TYPE_CHECKING

import numpy as np

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.seq2seq.attention import (
        BaseAttentionMechanism as _BaseAttentionMechanism,
        bahdanau_score as _bahdanau_score,
        luong_score as _luong_score,
        mask_score as _maybe_mask_score,
        prepare_memory as _prepare_memory,
    )
    from evergraph.contrib.seq2seq.monotonic import (
        BaseMonotonicAttentionMechanism as _BaseMonotonicAttentionMechanism,
        monotonic_probability as _monotonic_probability_fn,
    )
    from evergraph.contrib.seq2seq.wrapper import compute_attention as _compute_attention
    from evergraph.layers.recurrent.cell import zero_state_tensors as _zero_state_tensors
    from evergraph.tf.contrib.framework.python.framework import tensor_util
    from evergraph.tf.contrib.seq2seq import (
        AttentionMechanism,
        AttentionWrapper,
        AttentionWrapperState,
        BahdanauAttention,
        BahdanauMonotonicAttention,
        LuongAttention,
        LuongMonotonicAttention,
        hardmax,
        monotonic_attention,
        safe_cumprod,
    )
    from evergraph.tf.python.eager import context
    from evergraph.tf.python.framework import dtypes, ops, tensor_shape
    from evergraph.tf.python.keras import initializers, layers
    from evergraph.tf.python.layers import base as layers_base, core as layers_core
    from evergraph.tf.python.ops import (
        array_ops,
        check_ops,
        clip_ops,
        functional_ops,
        init_ops,
        math_ops,
        nn_ops,
        random_ops,
        rnn_cell_impl,
        tensor_array_ops,
        variable_scope,
    )
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
