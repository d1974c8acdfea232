"""`tf.version`."""

from evergraph.platform.version import COMPILER_VERSION
from evergraph.platform.version import GIT_VERSION
from evergraph.platform.version import GRAPH_DEF_VERSION
from evergraph.platform.version import GRAPH_DEF_VERSION_MIN_CONSUMER
from evergraph.platform.version import GRAPH_DEF_VERSION_MIN_PRODUCER
from evergraph.platform.version import VERSION
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
