"""`tf.contrib.seq2seq`."""

from evergraph.contrib.seq2seq.attention import AttentionMechanism
from evergraph.contrib.seq2seq.attention import BahdanauAttention
from evergraph.contrib.seq2seq.attention import LuongAttention
from evergraph.contrib.seq2seq.attention import hardmax
from evergraph.contrib.seq2seq.beam_search import BeamSearchDecoder
from evergraph.contrib.seq2seq.beam_search import BeamSearchDecoderOutput
from evergraph.contrib.seq2seq.beam_search import BeamSearchDecoderState
from evergraph.contrib.seq2seq.beam_search import FinalBeamSearchDecoderOutput
from evergraph.contrib.seq2seq.beam_search import tile_batch
from evergraph.contrib.seq2seq.decoder import BasicDecoder
from evergraph.contrib.seq2seq.decoder import BasicDecoderOutput
from evergraph.contrib.seq2seq.decoder import Decoder
from evergraph.contrib.seq2seq.decoder import dynamic_decode
from evergraph.contrib.seq2seq.helpers import CustomHelper
from evergraph.contrib.seq2seq.helpers import GreedyEmbeddingHelper
from evergraph.contrib.seq2seq.helpers import Helper
from evergraph.contrib.seq2seq.helpers import InferenceHelper
from evergraph.contrib.seq2seq.helpers import SampleEmbeddingHelper
from evergraph.contrib.seq2seq.helpers import ScheduledEmbeddingTrainingHelper
from evergraph.contrib.seq2seq.helpers import ScheduledOutputTrainingHelper
from evergraph.contrib.seq2seq.helpers import TrainingHelper
from evergraph.contrib.seq2seq.loss import sequence_loss
from evergraph.contrib.seq2seq.monotonic import BahdanauMonotonicAttention
from evergraph.contrib.seq2seq.monotonic import LuongMonotonicAttention
from evergraph.contrib.seq2seq.monotonic import monotonic_attention
from evergraph.contrib.seq2seq.monotonic import safe_cumprod
from evergraph.contrib.seq2seq.wrapper import AttentionWrapper
from evergraph.contrib.seq2seq.wrapper import AttentionWrapperState
from evergraph.ops.recurrent import gather_tree
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
