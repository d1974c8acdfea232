"""`tf.contrib.training`: hyperparameters, bucketing and the training loop."""
