"""`tf.metrics`: each gives a value and an update, and keeps its sums in local variables."""
