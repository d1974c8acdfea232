"""The built-in layers, each written once, for `tf.keras.layers` and `tf.layers` alike."""
