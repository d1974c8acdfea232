"""The cells, wrappers and stacks of `tf.contrib.rnn` that `tf.nn.rnn_cell` lacks."""
