"""`tensorflow.python.data.experimental.ops.random_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.data.experimental import RandomDataset as RandomDatasetV2
    from evergraph.tf.data.experimental import RandomDataset, RandomDataset as RandomDatasetV1

__getattr__ = lazy_names(__name__)
