"""`tensorflow.python.ops.signal.fft_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.signal import (
        fft,
        fft2d,
        fft3d,
        fftshift,
        ifft,
        ifft2d,
        ifft3d,
        ifftshift,
        irfft,
        irfft2d,
        irfft3d,
        rfft,
        rfft2d,
        rfft3d,
    )

__getattr__ = lazy_names(__name__)
