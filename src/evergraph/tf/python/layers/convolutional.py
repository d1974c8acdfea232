"""`tensorflow.python.layers.convolutional`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.layers import (
        Conv1D,
        Conv1D as Convolution1D,
        Conv2D,
        Conv2D as Convolution2D,
        Conv2DTranspose,
        Conv2DTranspose as Convolution2DTranspose,
        Conv2DTranspose as Deconv2D,
        Conv2DTranspose as Deconvolution2D,
        Conv3D,
        Conv3D as Convolution3D,
        Conv3DTranspose,
        Conv3DTranspose as Convolution3DTranspose,
        Conv3DTranspose as Deconv3D,
        Conv3DTranspose as Deconvolution3D,
        SeparableConv1D,
        SeparableConv2D,
        SeparableConv2D as SeparableConvolution2D,
        conv1d,
        conv1d as convolution1d,
        conv2d,
        conv2d as convolution2d,
        conv2d_transpose,
        conv2d_transpose as convolution2d_transpose,
        conv2d_transpose as deconv2d,
        conv2d_transpose as deconvolution2d,
        conv3d,
        conv3d as convolution3d,
        conv3d_transpose,
        conv3d_transpose as convolution3d_transpose,
        conv3d_transpose as deconv3d,
        conv3d_transpose as deconvolution3d,
        separable_conv1d,
        separable_conv2d,
        separable_conv2d as separable_convolution2d,
    )

__getattr__ = lazy_names(__name__)
