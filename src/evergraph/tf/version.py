"""`tf.version`."""

from evergraph.platform.version import (
    COMPILER_VERSION,
    GIT_VERSION,
    GRAPH_DEF_VERSION,
    GRAPH_DEF_VERSION_MIN_CONSUMER,
    GRAPH_DEF_VERSION_MIN_PRODUCER,
    VERSION,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
