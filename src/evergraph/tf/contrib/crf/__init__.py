"""`tf.contrib.crf`."""

from evergraph.contrib.crf import CrfDecodeBackwardRnnCell
from evergraph.contrib.crf import CrfDecodeForwardRnnCell
from evergraph.contrib.crf import CrfForwardRnnCell
from evergraph.contrib.crf import crf_binary_score
from evergraph.contrib.crf import crf_decode
from evergraph.contrib.crf import crf_log_likelihood
from evergraph.contrib.crf import crf_log_norm
from evergraph.contrib.crf import crf_multitag_sequence_score
from evergraph.contrib.crf import crf_sequence_score
from evergraph.contrib.crf import crf_unary_score
from evergraph.contrib.crf import viterbi_decode
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
