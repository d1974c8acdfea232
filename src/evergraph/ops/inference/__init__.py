"""Ops that TensorFlow's graph tools write when they prepare a model for inference."""

from evergraph.ops.inference import fused_convolutions, quantized_math, quantized_normalization, requantize
