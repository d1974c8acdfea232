"""Random tf.data pipelines, compared with TensorFlow 1.15.5."""
