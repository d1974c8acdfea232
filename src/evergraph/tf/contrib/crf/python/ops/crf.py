"""`tensorflow.contrib.crf.python.ops.crf`."""

from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.crf import (
    CrfDecodeBackwardRnnCell,
    CrfDecodeForwardRnnCell,
    CrfForwardRnnCell,
    crf_binary_score,
    crf_decode,
    crf_log_likelihood,
    crf_log_norm,
    crf_multitag_sequence_score,
    crf_sequence_score,
    crf_unary_score,
    viterbi_decode,
)

__getattr__ = lazy_names(__name__)
