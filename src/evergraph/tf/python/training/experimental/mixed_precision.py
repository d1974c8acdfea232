"""`tensorflow.python.training.experimental.mixed_precision`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.train.experimental import (
        enable_mixed_precision_graph_rewrite as enable_mixed_precision_graph_rewrite_v1,
    )

__getattr__ = lazy_names(__name__)
