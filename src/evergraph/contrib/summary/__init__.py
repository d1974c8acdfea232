"""`tf.contrib.summary`: summary ops that write their own events."""
