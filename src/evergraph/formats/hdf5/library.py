"""h5py, or an error that says why it is missing."""

from evergraph.platform.packages import needing

with needing(
    "h5py",
    "HDF5 files need h5py, which is not installed with evergraph on Python 3.15 or later. Install h5py, or "
    'use Python 3.14. Keras needs no h5py to save with save_format="tf".',
):
    import h5py

__all__ = ["h5py"]
