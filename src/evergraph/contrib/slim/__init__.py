"""What `tf.contrib.slim` adds to `framework` and `layers`."""
