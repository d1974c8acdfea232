"""`tf.contrib.cudnn_rnn`."""

from evergraph.contrib.cudnn_rnn.converters import (
    CudnnParamsFormatConverterGRU,
    CudnnParamsFormatConverterLSTM,
    CudnnParamsFormatConverterRelu,
    CudnnParamsFormatConverterTanh,
)
from evergraph.contrib.cudnn_rnn.layers import CudnnGRU, CudnnLSTM, CudnnRNNRelu, CudnnRNNTanh
from evergraph.contrib.cudnn_rnn.saveables import (
    CudnnGRUSaveable,
    CudnnLSTMSaveable,
    CudnnRNNReluSaveable,
    CudnnRNNTanhSaveable,
)
from evergraph.contrib.rnn.blocks import CudnnCompatibleGRUCell, CudnnCompatibleLSTMCell
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
