"""`tensorflow.python.ops.gen_audio_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf.audio import decode_wav, encode_wav

__getattr__ = op_builders(__name__, """AudioSpectrogram DecodeWav EncodeWav Mfcc""")
