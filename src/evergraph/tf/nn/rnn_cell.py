"""`tf.nn.rnn_cell`."""

from evergraph.layers.recurrent.cell import LSTMStateTuple
from evergraph.layers.recurrent.cell import RNNCell
from evergraph.layers.recurrent.cells import BasicLSTMCell
from evergraph.layers.recurrent.cells import BasicRNNCell
from evergraph.layers.recurrent.cells import GRUCell
from evergraph.layers.recurrent.cells import LSTMCell
from evergraph.layers.recurrent.dropout import DropoutWrapper
from evergraph.layers.recurrent.wrappers import DeviceWrapper
from evergraph.layers.recurrent.wrappers import MultiRNNCell
from evergraph.layers.recurrent.wrappers import ResidualWrapper
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
