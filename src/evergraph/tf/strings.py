"""`tf.strings`."""

from evergraph.ops.strings import (
    as_string,
    bytes_split,
    format,
    length,
    lower,
    ngrams,
    reduce_join,
    regex_full_match,
    regex_replace,
    split,
    string_join as join,
    strip,
    substr,
    to_hash_bucket,
    to_hash_bucket_fast,
    to_hash_bucket_strong,
    to_number,
    unicode_decode,
    unicode_decode_with_offsets,
    unicode_encode,
    unicode_script,
    unicode_split,
    unicode_split_with_offsets,
    unicode_transcode,
    unsorted_segment_join,
    upper,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
