"""`tensorflow.contrib.framework.python.ops.audio_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.tf.audio import decode_wav, encode_wav
    from evergraph.tf.python.ops.gen_audio_ops import audio_spectrogram, mfcc

__getattr__ = lazy_names(__name__)
