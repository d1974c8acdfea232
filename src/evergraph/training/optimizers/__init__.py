"""The optimizers of `tf.train`."""
