"""`tensorflow.python.ops.embedding_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.nn import (
        embedding_lookup as embedding_lookup_v2,
        embedding_lookup_sparse as embedding_lookup_sparse_v2,
        safe_embedding_lookup_sparse as safe_embedding_lookup_sparse_v2,
    )
    from evergraph.tf.nn import embedding_lookup, embedding_lookup_sparse, safe_embedding_lookup_sparse

__getattr__ = lazy_names(__name__)
