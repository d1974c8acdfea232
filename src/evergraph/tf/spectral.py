"""`tf.spectral`."""

from evergraph.ops.signal import (
    dct,
    fft,
    fft2d,
    fft3d,
    idct,
    ifft,
    ifft2d,
    ifft3d,
    irfft,
    irfft2d,
    irfft3d,
    rfft,
    rfft2d,
    rfft3d,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
