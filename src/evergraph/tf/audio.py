"""`tf.audio`."""

from evergraph.ops.signal import decode_wav, encode_wav
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
