"""`tf.audio`."""

from evergraph.ops.signal import decode_wav
from evergraph.ops.signal import encode_wav
