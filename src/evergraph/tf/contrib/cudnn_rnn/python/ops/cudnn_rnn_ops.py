"""`tf.contrib.cudnn_rnn.python.ops.cudnn_rnn_ops`."""

from evergraph.contrib.cudnn_rnn.converters import (
    CudnnParamsFormatConverter,
    CudnnParamsFormatConverterBasic,
    CudnnParamsFormatConverterGRU,
    CudnnParamsFormatConverterLSTM,
    CudnnParamsFormatConverterRelu,
    CudnnParamsFormatConverterTanh,
)
from evergraph.contrib.cudnn_rnn.functions import (
    cudnn_gru,
    cudnn_lstm,
    cudnn_rnn as _cudnn_rnn,
    cudnn_rnn_canonical_to_opaque_params,
    cudnn_rnn_no_input_c as _cudnn_rnn_no_input_c,
    cudnn_rnn_opaque_params_size,
    cudnn_rnn_opaque_params_to_canonical,
    cudnn_rnn_relu,
    cudnn_rnn_tanh,
)
from evergraph.contrib.cudnn_rnn.models import CudnnGRU, CudnnLSTM, CudnnRNNRelu, CudnnRNNTanh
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
    check_direction,
    check_input_mode,
)
from evergraph.contrib.cudnn_rnn.saveables import (
    CudnnGRUSaveable,
    CudnnLSTMSaveable,
    CudnnOpaqueParamsSaveable,
    CudnnRNNReluSaveable,
    CudnnRNNTanhSaveable,
)
from evergraph.contrib.rnn.blocks import CudnnCompatibleGRUCell, CudnnCompatibleLSTMCell
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
