"""`tf.contrib.slim`."""

from evergraph.contrib.slim import (
    evaluation,
    learning,
    model_analyzer,
    providers as dataset,
    providers as dataset_data_provider,
    providers as parallel_reader,
    providers as prefetch_queue,
    providers as queues,
    tfexample_decoder,
)
from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib import layers, losses, metrics
from evergraph.tf.contrib.framework import *
from evergraph.tf.contrib.layers import *

__getattr__ = lazy_names(__name__)
