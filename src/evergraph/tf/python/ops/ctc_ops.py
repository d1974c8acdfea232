"""`tensorflow.python.ops.ctc_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.nn import (
        collapse_repeated,
        ctc_beam_search_decoder,
        ctc_beam_search_decoder_v2,
        ctc_greedy_decoder,
        ctc_loss,
        ctc_loss_v2,
        ctc_unique_labels,
    )
    from evergraph.tf.python.ops import map_fn

__getattr__ = lazy_names(__name__)
