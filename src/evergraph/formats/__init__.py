"""Checkpoint tables, records, protocol buffers and image files, as bytes and NumPy arrays."""
