"""Whole recurrent steps as single ops, and the tracing of beams."""

from evergraph.ops.recurrent import gru_blocks, lstm_blocks
from evergraph.ops.recurrent.beams import gather_tree
