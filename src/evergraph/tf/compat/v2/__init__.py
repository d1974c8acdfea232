"""`tf.compat.v2`: only the names that really have TensorFlow 2's behaviour."""
