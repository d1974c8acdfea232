"""Rewriting a graph for quantization-aware training."""
