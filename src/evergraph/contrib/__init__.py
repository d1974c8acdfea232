"""The parts of `tf.contrib` that published programs use, built on the core."""
