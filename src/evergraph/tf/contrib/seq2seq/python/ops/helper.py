"""`tensorflow.contrib.seq2seq.python.ops.helper`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.seq2seq.helpers import unstacked as _unstack_ta
    from evergraph.tf.contrib.rnn import transpose_batch_time as _transpose_batch_time
    from evergraph.tf.contrib.seq2seq import (
        CustomHelper,
        GreedyEmbeddingHelper,
        Helper,
        InferenceHelper,
        SampleEmbeddingHelper,
        ScheduledEmbeddingTrainingHelper,
        ScheduledOutputTrainingHelper,
        TrainingHelper,
    )
    from evergraph.tf.contrib.seq2seq.python.ops import decoder
    from evergraph.tf.python.framework import dtypes, ops, tensor_shape
    from evergraph.tf.python.ops import (
        array_ops,
        control_flow_ops,
        embedding_ops,
        gen_array_ops,
        math_ops,
        random_ops,
        tensor_array_ops,
    )
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
