"""What `tf.compat.v2` does not share with version 1. Most of it calls version 1's code."""
