"""`tensorflow.python.data.ops.dataset_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.compat.v2.data import Dataset as DatasetV2
    from evergraph.tf.data import (
        Dataset,
        Dataset as DatasetV1,
        DatasetSpec,
        Options,
        get_output_classes as get_legacy_output_classes,
        get_output_shapes as get_legacy_output_shapes,
        get_output_types as get_legacy_output_types,
        make_initializable_iterator,
        make_one_shot_iterator,
    )
    from evergraph.tf.data.experimental import AUTOTUNE, from_variant, get_structure, to_variant

__getattr__ = lazy_names(__name__)
