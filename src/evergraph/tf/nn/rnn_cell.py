"""`tf.nn.rnn_cell`."""

from evergraph.layers.recurrent.cell import LSTMStateTuple, RNNCell
from evergraph.layers.recurrent.cells import BasicLSTMCell, BasicRNNCell, GRUCell, LSTMCell
from evergraph.layers.recurrent.dropout import DropoutWrapper
from evergraph.layers.recurrent.wrappers import DeviceWrapper, MultiRNNCell, ResidualWrapper
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
