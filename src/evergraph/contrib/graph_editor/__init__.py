"""`tf.contrib.graph_editor`: finding, copying and rewiring the ops of a graph."""
