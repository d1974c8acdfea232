"""Ops that only exported models hold: what TensorFlow's graph tools write, and boosted trees."""

from evergraph.ops.inference import (
    boosted_trees,
    fused_convolutions,
    quantized_math,
    quantized_normalization,
    requantize,
)
