"""`tf.contrib.slim`."""

from evergraph.contrib.layers.adaptive_clipping import adaptive_clipping_fn
from evergraph.contrib.layers.sparse_feature_cross import (
    scattered_embedding_lookup,
    scattered_embedding_lookup_sparse,
    sparse_feature_cross,
)
from evergraph.contrib.slim import (
    evaluation,
    learning,
    model_analyzer,
    parallel_reader,
    providers as data_provider,
    providers as dataset,
    providers as dataset_data_provider,
    queues,
    queues as prefetch_queue,
    tfexample_decoder,
    tfexample_decoder as data_decoder,
)
from evergraph.ops import bucketize
from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib import layers, losses, metrics
from evergraph.tf.contrib.framework import *
from evergraph.tf.contrib.layers import *

# The layers have a module of this name too.
from evergraph.contrib.slim import summaries  # type: ignore[no-redef]  # isort: skip

__getattr__ = lazy_names(__name__)
