"""`tensorflow.python.ops.ragged.ragged_string_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import string_split
    from evergraph.tf.compat.v2.strings import split as string_split_v2
    from evergraph.tf.strings import (
        bytes_split as string_bytes_split,
        ngrams,
        split as strings_split_v1,
        unicode_decode,
        unicode_decode_with_offsets,
        unicode_encode,
        unicode_split,
        unicode_split_with_offsets,
    )

__getattr__ = lazy_names(__name__)
