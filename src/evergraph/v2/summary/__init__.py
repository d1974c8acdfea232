"""Summaries that are written at once, as tensors for TensorBoard's plugins."""
