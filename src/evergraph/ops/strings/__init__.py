"""Ops on strings."""

from evergraph.ops.strings.editing import length, lower, strip, substr, upper
from evergraph.ops.strings.hashing import (
    to_hash_bucket,
    to_hash_bucket_fast,
    to_hash_bucket_strong,
)
from evergraph.ops.strings.joining import format, reduce_join, string_join, unsorted_segment_join
from evergraph.ops.strings.numbers import as_string, to_number
from evergraph.ops.strings.regex import regex_full_match, regex_replace
from evergraph.ops.strings.scripts import unicode_script
from evergraph.ops.strings.splitting import bytes_split, ngrams, split, string_split
from evergraph.ops.strings.unicode import (
    unicode_decode,
    unicode_decode_with_offsets,
    unicode_encode,
    unicode_split,
    unicode_split_with_offsets,
    unicode_transcode,
)
