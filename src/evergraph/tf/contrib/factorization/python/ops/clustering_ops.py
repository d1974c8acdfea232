"""`tensorflow.contrib.factorization.python.ops.clustering_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.contrib.factorization import (
        COSINE_DISTANCE,
        RANDOM_INIT,
        SQUARED_EUCLIDEAN_DISTANCE,
        KMeans,
    )
    from evergraph.tf.nn import embedding_lookup

__getattr__ = lazy_names(__name__)
