"""`tf.spectral`."""

from evergraph.ops.signal import dct
from evergraph.ops.signal import fft
from evergraph.ops.signal import fft2d
from evergraph.ops.signal import fft3d
from evergraph.ops.signal import idct
from evergraph.ops.signal import ifft
from evergraph.ops.signal import ifft2d
from evergraph.ops.signal import ifft3d
from evergraph.ops.signal import irfft
from evergraph.ops.signal import irfft2d
from evergraph.ops.signal import irfft3d
from evergraph.ops.signal import rfft
from evergraph.ops.signal import rfft2d
from evergraph.ops.signal import rfft3d
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
