"""The messages that TensorBoard lacks, with TensorFlow's field numbers. See tools/compile_protos.py."""
