"""`tf.contrib.staging`."""

from evergraph.ops.queues import StagingArea
