"""`tensorflow.python.tools.optimize_for_inference_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.saving.transforms.batch_norms import scale_after_normalization
    from evergraph.saving.transforms.editing import (
        ensure_graph_is_valid,
        node_from_map,
        node_name_from_input,
        values_from_const,
    )
    from evergraph.saving.transforms.optimize_for_inference import (
        fold_batch_norms,
        fuse_resize_and_conv,
        optimize_for_inference,
    )
    from evergraph.tf.flags import FLAGS

__getattr__ = lazy_names(__name__)
