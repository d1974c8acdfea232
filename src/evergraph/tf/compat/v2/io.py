"""`tf.compat.v2.io`."""

from evergraph.tf.compat.v2._shared import shared_names
from evergraph.v2.io import (
    decode_csv,
    decode_raw,
    parse_example,
    parse_single_example,
    serialize_many_sparse,
    serialize_sparse,
)

__getattr__ = shared_names(__name__)
