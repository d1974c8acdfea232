"""`tensorflow.contrib.seq2seq.python.ops.beam_search_decoder`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.seq2seq.beam_search import gather_tree_from_array, tile_batch as _tile_batch
    from evergraph.tf.contrib.seq2seq import (
        BeamSearchDecoder,
        BeamSearchDecoderOutput,
        BeamSearchDecoderState,
        FinalBeamSearchDecoderOutput,
        tile_batch,
    )
    from evergraph.tf.python.framework import dtypes, ops
    from evergraph.tf.python.util import nest

__getattr__ = lazy_names(__name__)
