"""`tf.contrib.layers`: layers as functions, whose variables are model variables."""
