"""The messages that TensorBoard lacks, with TensorFlow's field numbers. `tools/compile_protos.py` builds them."""
