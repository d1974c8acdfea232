"""Checkpoint tables, records and protocol buffers, as bytes and NumPy arrays."""
