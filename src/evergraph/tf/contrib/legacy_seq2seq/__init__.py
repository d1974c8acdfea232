"""`tf.contrib.legacy_seq2seq`."""

from evergraph.contrib.legacy_seq2seq.decoders import attention_decoder
from evergraph.contrib.legacy_seq2seq.decoders import embedding_attention_decoder
from evergraph.contrib.legacy_seq2seq.decoders import embedding_rnn_decoder
from evergraph.contrib.legacy_seq2seq.decoders import rnn_decoder
from evergraph.contrib.legacy_seq2seq.losses import model_with_buckets
from evergraph.contrib.legacy_seq2seq.losses import sequence_loss
from evergraph.contrib.legacy_seq2seq.losses import sequence_loss_by_example
from evergraph.contrib.legacy_seq2seq.models import basic_rnn_seq2seq
from evergraph.contrib.legacy_seq2seq.models import embedding_attention_seq2seq
from evergraph.contrib.legacy_seq2seq.models import embedding_rnn_seq2seq
from evergraph.contrib.legacy_seq2seq.models import embedding_tied_rnn_seq2seq
from evergraph.contrib.legacy_seq2seq.models import one2many_rnn_seq2seq
from evergraph.contrib.legacy_seq2seq.models import tied_rnn_seq2seq
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
