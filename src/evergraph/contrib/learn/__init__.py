"""The parts of `tf.contrib.learn` that outlived it: vocabularies and small data sets."""
