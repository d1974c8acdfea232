"""`tensorflow.python.data.experimental.ops.interleave_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.data.experimental import (
        choose_from_datasets as choose_from_datasets_v2,
        sample_from_datasets as sample_from_datasets_v2,
    )
    from evergraph.tf.data.experimental import (
        choose_from_datasets,
        choose_from_datasets as choose_from_datasets_v1,
        parallel_interleave,
        sample_from_datasets,
        sample_from_datasets as sample_from_datasets_v1,
    )

__getattr__ = lazy_names(__name__)
