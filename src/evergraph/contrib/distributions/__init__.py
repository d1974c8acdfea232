"""`tf.contrib.distributions`: those beyond `tf.distributions`."""
