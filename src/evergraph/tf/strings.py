"""`tf.strings`."""

from evergraph.ops.strings import string_join as join
from evergraph.ops.strings import as_string
from evergraph.ops.strings import bytes_split
from evergraph.ops.strings import format
from evergraph.ops.strings import length
from evergraph.ops.strings import lower
from evergraph.ops.strings import ngrams
from evergraph.ops.strings import reduce_join
from evergraph.ops.strings import regex_full_match
from evergraph.ops.strings import regex_replace
from evergraph.ops.strings import split
from evergraph.ops.strings import strip
from evergraph.ops.strings import substr
from evergraph.ops.strings import to_hash_bucket
from evergraph.ops.strings import to_hash_bucket_fast
from evergraph.ops.strings import to_hash_bucket_strong
from evergraph.ops.strings import to_number
from evergraph.ops.strings import unicode_decode
from evergraph.ops.strings import unicode_decode_with_offsets
from evergraph.ops.strings import unicode_encode
from evergraph.ops.strings import unicode_split
from evergraph.ops.strings import unicode_split_with_offsets
from evergraph.ops.strings import unicode_transcode
from evergraph.ops.strings import unsorted_segment_join
from evergraph.ops.strings import upper
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
