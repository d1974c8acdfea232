"""`tensorflow.python.ops.gen_spectral_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import fft, fft2d, fft3d, ifft, ifft2d, ifft3d

__getattr__ = op_builders(
    __name__,
    """BatchFFT BatchFFT2D BatchFFT3D BatchIFFT BatchIFFT2D BatchIFFT3D FFT FFT2D FFT3D IFFT IFFT2D IFFT3D
    IRFFT IRFFT2D IRFFT3D RFFT RFFT2D RFFT3D""",
)
