"""`tf.contrib.eager`: what eager programs used before Keras."""
