"""`tf.contrib.rnn`."""

from evergraph.contrib.rnn.attention import AttentionCellWrapper
from evergraph.contrib.rnn.blocks import GRUBlockCell, GRUBlockCellV2, LSTMBlockCell
from evergraph.contrib.rnn.convolutional import Conv1DLSTMCell, Conv2DLSTMCell, Conv3DLSTMCell, ConvLSTMCell
from evergraph.contrib.rnn.frequency import BidirectionalGridLSTMCell, GridLSTMCell, TimeFreqLSTMCell
from evergraph.contrib.rnn.fused import (
    FusedRNNCell,
    FusedRNNCellAdaptor,
    LSTMBlockFusedCell,
    LSTMBlockWrapper,
    TimeReversedFusedRNN,
)
from evergraph.contrib.rnn.independent import IndRNNCell, IndyGRUCell, IndyLSTMCell, SRUCell
from evergraph.contrib.rnn.lstm_variants import (
    CoupledInputForgetGateLSTMCell,
    GLSTMCell,
    LayerNormBasicLSTMCell,
    PhasedLSTMCell,
)
from evergraph.contrib.rnn.projections import (
    CompiledWrapper,
    EmbeddingWrapper,
    HighwayWrapper,
    InputProjectionWrapper,
    OutputProjectionWrapper,
)
from evergraph.contrib.rnn.searched import IntersectionRNNCell, NASCell, UGRNNCell
from evergraph.contrib.rnn.stacks import stack_bidirectional_dynamic_rnn, stack_bidirectional_rnn
from evergraph.layers.recurrent.cell import LayerRNNCell, LSTMStateTuple, RNNCell
from evergraph.layers.recurrent.cells import BasicLSTMCell, BasicRNNCell, GRUCell, LSTMCell
from evergraph.layers.recurrent.dropout import DropoutWrapper
from evergraph.layers.recurrent.sizes import best_effort_input_batch_size, transpose_batch_time
from evergraph.layers.recurrent.static_rnn import (
    static_bidirectional_rnn,
    static_rnn,
    static_state_saving_rnn,
)
from evergraph.layers.recurrent.wrappers import DeviceWrapper, MultiRNNCell, ResidualWrapper
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
