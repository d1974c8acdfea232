"""`tf.contrib.seq2seq`."""

from evergraph.contrib.seq2seq.attention import AttentionMechanism, BahdanauAttention, LuongAttention, hardmax
from evergraph.contrib.seq2seq.beam_search import (
    BeamSearchDecoder,
    BeamSearchDecoderOutput,
    BeamSearchDecoderState,
    FinalBeamSearchDecoderOutput,
    tile_batch,
)
from evergraph.contrib.seq2seq.decoder import BasicDecoder, BasicDecoderOutput, Decoder, dynamic_decode
from evergraph.contrib.seq2seq.helpers import (
    CustomHelper,
    GreedyEmbeddingHelper,
    Helper,
    InferenceHelper,
    SampleEmbeddingHelper,
    ScheduledEmbeddingTrainingHelper,
    ScheduledOutputTrainingHelper,
    TrainingHelper,
)
from evergraph.contrib.seq2seq.loss import sequence_loss
from evergraph.contrib.seq2seq.monotonic import (
    BahdanauMonotonicAttention,
    LuongMonotonicAttention,
    monotonic_attention,
    safe_cumprod,
)
from evergraph.contrib.seq2seq.wrapper import AttentionWrapper, AttentionWrapperState
from evergraph.ops.recurrent import gather_tree
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
