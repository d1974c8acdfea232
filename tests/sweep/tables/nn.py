"""Activations, normalization, losses, rankings and embeddings."""

import numpy as np
import tensorflow as tf

from tests.sweep import FLOATS, between, const, given, indices, positive, raw, sweep

nn = tf.nn
ON_EVERGRAPH = tf.Graph.__module__.startswith("evergraph")
IMAGES = [2, 3, 2, 4]
KINKS = given([-7.0, -1.0, 0.0, 0.5, 6.0, 30.0])


def ints(values, dtype=np.int32):
    return given(np.array(values, dtype))


for _name in ("relu", "relu6", "leaky_relu", "elu", "selu", "softplus"):
    sweep(_name, getattr(nn, _name), [KINKS, [], [0, 2]], dtypes=FLOATS, gradients=2)
for _name in ("softsign", "swish", "crelu"):
    sweep(_name, getattr(nn, _name), [KINKS, [2, 3]])
sweep("integer_rectifiers", lambda x: [nn.relu(x), nn.relu6(x), nn.leaky_relu(x, 2)], [[5]], dtypes=["int32"])

sweep(
    "bias_add",
    nn.bias_add,
    [([2, 3], [3]), ([0, 3], [3]), (IMAGES, [3], "NCHW"), ([2, 3], [1]), ([3], [3])],
    dtypes=["float32", "float16", "int32"],
    gradients=2,
)
sweep(
    "curvature_after_bias_and_activations",
    lambda x, b: [
        tf.square(f(nn.bias_add(x, b, "NCHW")))
        for f in (nn.relu, nn.relu6, nn.leaky_relu, nn.elu, nn.selu, nn.softplus)
    ],
    [(IMAGES, [3])],
    gradients=2,
)
sweep("BiasAddV1", raw("BiasAddV1"), [([2, 2, 3], [3])])
sweep("xw_plus_b", nn.xw_plus_b, [([2, 3], [3, 4], [4])])
sweep("relu_layer", nn.relu_layer, [([2, 3], [3, 4], [4])])

for _name in ("softmax", "log_softmax"):
    sweep(_name, getattr(nn, _name), [[2, 3], [3], [0, 3], []], dtypes=FLOATS, gradients=2)
sweep("softmax_axis", nn.softmax, [([2, 3, 4], axis) for axis in (0, 1, -2, 2, 5, ints(-3))])
sweep(
    "softmax_cross_entropy_v2",
    nn.softmax_cross_entropy_with_logits_v2,
    [([2, 3], [2, 3]), ([3], [3]), ([2, 3, 4], [2, 3, 4], 1), ([2, 4], [2, 3])],
    dtypes=FLOATS,
    gradients=2,
    shapes=("known", "partial", "unknown"),
)
sweep(
    "softmax_cross_entropy",
    lambda y, z: nn.softmax_cross_entropy_with_logits(labels=y, logits=z),
    [([2, 3, 4], [2, 3, 4]), ([1, 3], [2, 3]), ([0, 3], [0, 3])],
)
sweep(
    "sparse_softmax_cross_entropy",
    lambda y, z: nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=z),
    [
        (indices([4], 3), [4, 3]),
        (indices([2, 4], 3), [2, 4, 3]),
        (indices([], 3), [3]),
        (indices([0], 3), [0, 3]),
        (ints([0, -100]), [2, 3]),
        (indices([3], 3), [2, 3]),
    ],
    dtypes=FLOATS,
)
sweep(
    "sigmoid_cross_entropy",
    lambda y, z: nn.sigmoid_cross_entropy_with_logits(labels=y, logits=z),
    [(between(0, 1, [6]), KINKS), ([2, 1], [2])],
    gradients=2,
)
sweep("weighted_cross_entropy", nn.weighted_cross_entropy_with_logits, [([2, 3], [2, 3], 2.5)])
sweep("log_poisson_loss", nn.log_poisson_loss, [(between(0.1, 4, [6]), [6], full) for full in (False, True)])

sweep("l2_loss", nn.l2_loss, [[2, 3], [], [0]], dtypes=FLOATS, gradients=2)
sweep("l2_normalize", nn.l2_normalize, [([2, 3], 1), [2, 3], (given([0.0, 0.0]), {"dim": 0})])
sweep(
    "dropout",
    nn.dropout,
    [
        ([4, 5], 0.6),
        ([4, 5], 1.0),
        ([4, 5], {"rate": given(0.25), "seed": 2}),
        ([4, 5], 0.5, const([1, None])),
        ([4, 5], 0.0),
    ],
)
sweep(
    "moments", nn.moments, [([4, 3], const([0])), (IMAGES, const([1, 2]), {"keepdims": True})], dtypes=FLOATS
)
sweep("weighted_moments", nn.weighted_moments, [([4, 3], const([0]), positive([4, 1]))])
sweep(
    "normalize_moments",
    lambda x, shift: nn.normalize_moments(*nn.sufficient_statistics(x, [0], shift)),
    [([4, 3], None), ([4, 3], [3])],
)
sweep("zero_fraction", nn.zero_fraction, [KINKS, [0]], gradients=0)
sweep(
    "batch_normalization",
    nn.batch_normalization,
    [([2, 3], [3], positive([3]), [3], [3], 0.01), ([2, 3], [3], positive([3]), None, None, 0.01)],
)
GLOBAL = (IMAGES, [4], positive([4]), [4], [4])
sweep(
    "batch_norm_with_global_normalization", nn.batch_norm_with_global_normalization, [(*GLOBAL, 0.01, False)]
)


def global_normalization_op(*inputs):
    """The op was retired at graph version 9, so on 1.15.5 the function answers for it."""
    *inputs, scaled = inputs
    if not ON_EVERGRAPH:
        return nn.batch_norm_with_global_normalization(*inputs, 0.01, scaled)
    return raw("BatchNormWithGlobalNormalization", variance_epsilon=0.01, scale_after_normalization=scaled)(
        *inputs
    )


sweep("BatchNormWithGlobalNormalization", global_normalization_op, [(*GLOBAL, True)], ops=False)
sweep("fused_batch_norm", nn.fused_batch_norm, [(IMAGES, [4], [4])], gradients=2)
# Outside training, 1.15.5 returns uninitialized memory for the statistics.
sweep(
    "fused_batch_norm_twice_differentiated",
    lambda *inputs: tf.tanh(nn.fused_batch_norm(*inputs, is_training=len(inputs) == 3)[0]),
    [(IMAGES, [4], [4]), (IMAGES, [4], [4], [4], positive([4]))],
    gradients=2,
)
sweep("fused_batch_norm_edges", nn.fused_batch_norm, [([n, 1, 1, 2], [2], [2]) for n in (0, 1)], gradients=0)
for _type in ("FusedBatchNorm", "FusedBatchNormV2"):
    sweep(_type, lambda *inputs, op=_type: raw(op)(*inputs, [], [])[:3], [(IMAGES, [4], [4])])
sweep("lrn", nn.lrn, [IMAGES, (IMAGES, 1, 2.0, 0.3, 0.75), ([1, 1, 2, 300], 2), [2, 3]])

TIES = given([[1, 3, 3, 0, 3], [2, 2, 5, 2, 1]])
sweep(
    "top_k",
    nn.top_k,
    [([2, 3, 5], 2), (TIES, 2), ([4], 4), ([2, 3], 0), ([2, 3], 4), ([2, 3], ints(2))],
    dtypes=["float32", "int32"],
)
sweep(
    "in_top_k",
    nn.in_top_k,
    [([6, 4], indices([6], 4), 2), (TIES, ints([4, 0]), 1), ([2, 3], ints([-1, 3]), 3)],
)


def retired(op_type, function):
    """`op_type` with k as an attribute, which 1.15.5 no longer runs."""
    if ON_EVERGRAPH:
        return raw(op_type, k=2)
    return lambda *inputs: function(*inputs, 2)


sweep("TopK", retired("TopK", nn.top_k), [[2, 5]], ops=False)
sweep("InTopK", raw("InTopK", k=2), [([6, 4], indices([6], 4))])
sweep(
    "NthElement",
    lambda x, n, reverse: raw("NthElement", reverse=reverse)(x, n),
    [(TIES, 1, True), ([2, 5], 1, False), ([2], 2, False)],
)

sweep(
    "embedding_lookup",
    nn.embedding_lookup,
    [([5, 3], indices([2, 4], 5)), ([5, 3], indices([4], 5), {"max_norm": 1.0}), ([5, 3], ints([5]))],
)
sweep(
    "embedding_lookup_shards",
    lambda a, b, c, *others, **options: nn.embedding_lookup([a, b, c], *others, **options),
    [
        ([3, 2], [2, 2], [2, 2], indices([2, 6], 7), strategy, {"max_norm": 1.0})
        for strategy in ("mod", "div")
    ],
)
for _resource in (False, True):
    sweep(
        "embedding_lookup_resource" if _resource else "embedding_lookup_variable",
        lambda ids, resource=_resource: nn.embedding_lookup(
            tf.get_variable("t", [5, 2], use_resource=resource), ids
        ),
        [indices([4], 5)],
    )


def bags(function, ids):
    def run(table, weights, **options):
        places = [[0, 0], [0, 1], [2, 0], [2, 1], [3, 0]]
        weights = None if weights is None else tf.SparseTensor(places, weights, [4, 2])
        return function(
            table, tf.SparseTensor(places, tf.constant(ids, tf.int64), [4, 2]), weights, **options
        )

    return run


COMBINERS = [{"combiner": combiner} for combiner in ("sum", "mean", "sqrtn")]
sweep(
    "embedding_lookup_sparse",
    bags(nn.embedding_lookup_sparse, [1, 3, 0, 1, 4]),
    [([5, 2], weights, options) for weights in (None, positive([5])) for options in COMBINERS],
    gradients=0,
)
sweep(
    "safe_embedding_lookup_sparse",
    bags(nn.safe_embedding_lookup_sparse, [1, -1, 0, 1, 4]),
    [([5, 2], None), ([5, 2], const([1.0, 2.0, -1.0, 3.0, 0.0]), {"default_id": 2})],
)
for _name in ("nce_loss", "sampled_softmax_loss"):
    sweep(
        _name,
        getattr(nn, _name),
        [([9, 2], [9], indices([4, 1], 9), [4, 2], 3, 9), ([9, 2], [9], indices([4, 2], 9), [4, 2], 5, 9, 2)],
    )

LOGITS, LENGTHS = [6, 3, 4], ints([6, 3, 5])


def ctc_loss(labels, *others, **options):
    places = [[i, j] for i, row in enumerate(labels) for j in range(len(row))]
    return nn.ctc_loss(tf.SparseTensor(places, [labels[i][j] for i, j in places], [3, 4]), *others, **options)


LABELS = const([[0, 0, 1], [2], [1, 2, 2]])
sweep(
    "ctc_loss",
    ctc_loss,
    [
        (LABELS, LOGITS, LENGTHS),
        (LABELS, LOGITS, LENGTHS, {"preprocess_collapse_repeated": True}),
        (LABELS, LOGITS, LENGTHS, {"ctc_merge_repeated": False}),
        (LABELS, [3, 6, 4], LENGTHS, {"time_major": False}),
        (LABELS, LOGITS, ints([3, 1, 4])),
        (LABELS, LOGITS, ints([2, 0, 4]), {"ignore_longer_outputs_than_inputs": True}),
        (LABELS, LOGITS, ints([2, 1, 4])),
        (LABELS, LOGITS, ints([7, 1, 4])),
        (const([[0, 3], [2], [1, 3, 3]]), LOGITS, LENGTHS),
        (const([[0, 3], [2], [1, 3, 3]]), LOGITS, ints([1, 1, 1])),
        (const([[3, 0], [1], [1]]), LOGITS, LENGTHS),
        (const([[0], [], [1]]), LOGITS, LENGTHS),
    ],
    shapes=("known",),
)
sweep(
    "ctc_loss_v2",
    nn.ctc_loss_v2,
    [
        (ints([[1, 1], [2, 1], [1, 2]]), LOGITS, ints([2, 2, 1]), ints([6, 6, 6]), {"blank_index": i})
        for i in (None, -1)
    ],
    ops=False,
    shapes=("known",),
)
sweep(
    "ctc_greedy_decoder",
    nn.ctc_greedy_decoder,
    [(LOGITS, LENGTHS, merge) for merge in (True, False)],
    gradients=0,
)
sweep(
    "ctc_beam_search_decoder",
    nn.ctc_beam_search_decoder,
    [
        (LOGITS, LENGTHS),
        (LOGITS, LENGTHS, 4, 3, False),
        ([20, 3, 5], ints([20, 15, 9]), 8, 2),
        (LOGITS, LENGTHS, 1, 2),
    ],
    gradients=0,
)
REPEATS = ints([[3, 4, 4, 3], [1, 1, 2, 2]])
sweep("collapse_repeated", nn.collapse_repeated, [(REPEATS, ints([4, 2]))], ops=False)
sweep("ctc_unique_labels", nn.ctc_unique_labels, [REPEATS], ops=False)
sweep(
    "compute_average_loss",
    nn.compute_average_loss,
    [[3], ([3], [3]), ([3, 2], [3], 8), ([3], [3, 1]), ([3, 2], 2.0)],
    ops="count",
)
sweep("scale_regularization_loss", nn.scale_regularization_loss, [[3]])
sweep("SoftplusGrad", raw("SoftplusGrad"), [([2, 3], [2, 3])], dtypes=FLOATS)
