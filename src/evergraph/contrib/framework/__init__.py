"""`tf.contrib.framework`: argument scopes, and bookkeeping for variables."""
