"""`tf.contrib.slim`."""

from evergraph.tf.contrib.framework import *
from evergraph.tf.contrib.layers import *
from evergraph.contrib.slim import evaluation
from evergraph.contrib.slim import learning
from evergraph.contrib.slim import model_analyzer
from evergraph.contrib.slim import providers as dataset
from evergraph.contrib.slim import providers as dataset_data_provider
from evergraph.contrib.slim import providers as parallel_reader
from evergraph.contrib.slim import providers as prefetch_queue
from evergraph.contrib.slim import providers as queues
from evergraph.contrib.slim import tfexample_decoder
from evergraph.tf.contrib import layers
from evergraph.tf.contrib import losses
from evergraph.tf.contrib import metrics
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
