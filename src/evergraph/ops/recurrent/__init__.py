"""Recurrent steps and whole recurrent networks as single ops, and the tracing of beams."""

from evergraph.ops.recurrent import cudnn_ops, gru_blocks, lstm_blocks
from evergraph.ops.recurrent.beams import gather_tree
