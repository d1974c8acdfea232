"""What each op declares, held against what TensorFlow's own signature says of it."""

import tensorflow as tf

from evergraph import all_ops  # noqa: F401
from evergraph.graph.signatures import signature_of
from evergraph.ops.core import DEFINITIONS, EVERY_EFFECT, Effect

OPS = sorted(DEFINITIONS.keys())
# They take the dropout masks from their forward op.
CUDNN_GRADIENTS = ["CudnnRNNBackprop", "CudnnRNNBackpropV2", "CudnnRNNBackpropV3"]


def test_every_op_declares_its_effects():
    assert [name for name in OPS if DEFINITIONS[name].effects == EVERY_EFFECT] == []


def test_stateful_ops_are_not_pure():
    # TensorFlow marks these for the sake of its own optimizer and kernels.
    pure = [name for name in OPS if signature_of(name).is_stateful and not DEFINITIONS[name].effects]
    assert pure == [
        "BipartiteMatch",
        *CUDNN_GRADIENTS,
        "DeepCopy",
        "Empty",
        "GuaranteeConst",
        "TensorListResize",
    ]


def test_ops_with_a_seed_draw_or_hold_a_stream():
    seeded = [name for name in OPS if "seed2" in signature_of(name).attrs]
    others = [name for name in seeded if not DEFINITIONS[name].effects & (Effect.DRAWS | Effect.HOLDS)]
    conversions = ["CanonicalToParams", "CanonicalToParamsV2", "ParamsSize", "ParamsToCanonical"]
    layouts = [f"CudnnRNN{name}" for name in (*conversions, "ParamsToCanonicalV2")]
    assert others == ["ComputeAccidentalHits", *CUDNN_GRADIENTS, *layouts]


def test_a_default_that_can_be_fed_settles_no_static_shape():
    sizes = tf.placeholder_with_default([2, 3], [2])
    assert tf.fill(sizes, 1.0).shape.as_list() == [None, None]
