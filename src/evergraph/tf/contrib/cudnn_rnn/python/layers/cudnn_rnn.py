"""`tf.contrib.cudnn_rnn.python.layers.cudnn_rnn`."""

from evergraph.contrib.cudnn_rnn.layers import (
    CudnnGRU,
    CudnnLayer as _CudnnRNN,
    CudnnLSTM,
    CudnnRNNRelu,
    CudnnRNNTanh,
)
from evergraph.contrib.cudnn_rnn.modes import (
    CUDNN_GRU,
    CUDNN_GRU_PARAMS_PER_LAYER,
    CUDNN_INPUT_AUTO_MODE,
    CUDNN_INPUT_LINEAR_MODE,
    CUDNN_INPUT_SKIP_MODE,
    CUDNN_LSTM,
    CUDNN_LSTM_PARAMS_PER_LAYER,
    CUDNN_RNN_BIDIRECTION,
    CUDNN_RNN_RELU,
    CUDNN_RNN_RELU_PARAMS_PER_LAYER,
    CUDNN_RNN_TANH,
    CUDNN_RNN_TANH_PARAMS_PER_LAYER,
    CUDNN_RNN_UNIDIRECTION,
)
from evergraph.tf._lazy import lazy_names
from evergraph.tf.contrib.cudnn_rnn.python.ops import cudnn_rnn_ops

__getattr__ = lazy_names(__name__)
