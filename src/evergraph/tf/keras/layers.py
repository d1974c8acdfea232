"""`tf.keras.layers`."""

from evergraph.layers.standard.attention import Attention
from evergraph.layers.standard.attention import AdditiveAttention
from evergraph.layers.standard.cells import AbstractRNNCell
from evergraph.layers.standard.cells import SimpleRNNCell
from evergraph.layers.standard.cells import GRUCell
from evergraph.layers.standard.cells import LSTMCell
from evergraph.layers.standard.cells import StackedRNNCells
from evergraph.layers.standard.convolutional import Conv1D
from evergraph.layers.standard.convolutional import Conv2D
from evergraph.layers.standard.convolutional import Conv3D
from evergraph.layers.standard.convolutional import Conv2DTranspose
from evergraph.layers.standard.convolutional import Conv3DTranspose
from evergraph.layers.standard.convolutional import SeparableConv1D
from evergraph.layers.standard.convolutional import SeparableConv2D
from evergraph.layers.standard.convolutional import DepthwiseConv2D
from evergraph.layers.standard.dense import Dense
from evergraph.layers.standard.dense import Embedding
from evergraph.layers.standard.elementwise import Activation
from evergraph.layers.standard.elementwise import ReLU
from evergraph.layers.standard.elementwise import LeakyReLU
from evergraph.layers.standard.elementwise import PReLU
from evergraph.layers.standard.elementwise import ELU
from evergraph.layers.standard.elementwise import ThresholdedReLU
from evergraph.layers.standard.elementwise import Softmax
from evergraph.layers.standard.elementwise import ActivityRegularization
from evergraph.layers.standard.elementwise import Masking
from evergraph.layers.standard.merging import Add
from evergraph.layers.standard.merging import Subtract
from evergraph.layers.standard.merging import Multiply
from evergraph.layers.standard.merging import Maximum
from evergraph.layers.standard.merging import Minimum
from evergraph.layers.standard.merging import Average
from evergraph.layers.standard.merging import Concatenate
from evergraph.layers.standard.merging import Dot
from evergraph.layers.standard.merging import add
from evergraph.layers.standard.merging import subtract
from evergraph.layers.standard.merging import multiply
from evergraph.layers.standard.merging import average
from evergraph.layers.standard.merging import maximum
from evergraph.layers.standard.merging import minimum
from evergraph.layers.standard.merging import concatenate
from evergraph.layers.standard.merging import dot
from evergraph.layers.standard.noise import Dropout
from evergraph.layers.standard.noise import SpatialDropout1D
from evergraph.layers.standard.noise import SpatialDropout2D
from evergraph.layers.standard.noise import SpatialDropout3D
from evergraph.layers.standard.noise import AlphaDropout
from evergraph.layers.standard.noise import GaussianNoise
from evergraph.layers.standard.noise import GaussianDropout
from evergraph.layers.standard.normalization import BatchNormalization
from evergraph.layers.standard.normalization import LayerNormalization
from evergraph.layers.standard.pooling import MaxPooling1D
from evergraph.layers.standard.pooling import MaxPooling2D
from evergraph.layers.standard.pooling import MaxPooling3D
from evergraph.layers.standard.pooling import AveragePooling1D
from evergraph.layers.standard.pooling import AveragePooling2D
from evergraph.layers.standard.pooling import AveragePooling3D
from evergraph.layers.standard.pooling import GlobalMaxPooling1D
from evergraph.layers.standard.pooling import GlobalMaxPooling2D
from evergraph.layers.standard.pooling import GlobalMaxPooling3D
from evergraph.layers.standard.pooling import GlobalAveragePooling1D
from evergraph.layers.standard.pooling import GlobalAveragePooling2D
from evergraph.layers.standard.pooling import GlobalAveragePooling3D
from evergraph.layers.standard.recurrent import RNN
from evergraph.layers.standard.recurrent import SimpleRNN
from evergraph.layers.standard.recurrent import GRU
from evergraph.layers.standard.recurrent import LSTM
from evergraph.layers.standard.recurrent import Bidirectional
from evergraph.layers.standard.reshaping import Flatten
from evergraph.layers.standard.reshaping import Reshape
from evergraph.layers.standard.reshaping import Permute
from evergraph.layers.standard.reshaping import RepeatVector
from evergraph.layers.standard.resizing import ZeroPadding1D
from evergraph.layers.standard.resizing import ZeroPadding2D
from evergraph.layers.standard.resizing import ZeroPadding3D
from evergraph.layers.standard.resizing import Cropping1D
from evergraph.layers.standard.resizing import Cropping2D
from evergraph.layers.standard.resizing import Cropping3D
from evergraph.layers.standard.resizing import UpSampling1D
from evergraph.layers.standard.resizing import UpSampling2D
from evergraph.layers.standard.resizing import UpSampling3D
from evergraph.layers.standard.wrappers import Lambda
from evergraph.layers.standard.wrappers import Wrapper
from evergraph.layers.standard.wrappers import TimeDistributed
from evergraph.layers.standard.pooling import MaxPooling1D as MaxPool1D
from evergraph.layers.standard.pooling import AveragePooling1D as AvgPool1D
from evergraph.layers.standard.pooling import GlobalMaxPooling1D as GlobalMaxPool1D
from evergraph.layers.standard.pooling import GlobalAveragePooling1D as GlobalAvgPool1D
from evergraph.layers.standard.pooling import MaxPooling2D as MaxPool2D
from evergraph.layers.standard.pooling import AveragePooling2D as AvgPool2D
from evergraph.layers.standard.pooling import GlobalMaxPooling2D as GlobalMaxPool2D
from evergraph.layers.standard.pooling import GlobalAveragePooling2D as GlobalAvgPool2D
from evergraph.layers.standard.pooling import MaxPooling3D as MaxPool3D
from evergraph.layers.standard.pooling import AveragePooling3D as AvgPool3D
from evergraph.layers.standard.pooling import GlobalMaxPooling3D as GlobalMaxPool3D
from evergraph.layers.standard.pooling import GlobalAveragePooling3D as GlobalAvgPool3D
from evergraph.layers.standard.convolutional import Conv1D as Convolution1D
from evergraph.layers.standard.convolutional import Conv2D as Convolution2D
from evergraph.layers.standard.convolutional import Conv3D as Convolution3D
from evergraph.layers.standard.convolutional import Conv2DTranspose as Convolution2DTranspose
from evergraph.layers.standard.convolutional import Conv3DTranspose as Convolution3DTranspose
from evergraph.layers.standard.convolutional import SeparableConv1D as SeparableConvolution1D
from evergraph.layers.standard.convolutional import SeparableConv2D as SeparableConvolution2D
from evergraph.layers.base import Layer
from evergraph.layers.input_spec import InputSpec
from evergraph.layers.keras.inputs import Input
from evergraph.layers.keras.inputs import InputLayer
from evergraph.layers.keras.catalog import serialize
from evergraph.layers.keras.models import model_from_config as deserialize
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__, DenseFeatures="evergraph.estimator.columns.layers")
