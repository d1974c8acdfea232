"""What lets programs written for TensorFlow find evergraph under the old import paths."""
