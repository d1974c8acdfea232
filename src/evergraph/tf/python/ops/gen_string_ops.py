"""`tensorflow.python.ops.gen_string_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import op_builders

if TYPE_CHECKING:
    from evergraph.platform.tf_export import tf_export
    from evergraph.tf import (
        as_string,
        decode_base64,
        encode_base64,
        string_join,
        string_strip,
        string_to_hash_bucket_fast,
        string_to_hash_bucket_strong,
    )
    from evergraph.tf.strings import (
        lower as string_lower,
        unicode_transcode,
        unsorted_segment_join,
        upper as string_upper,
    )

__getattr__ = op_builders(
    __name__,
    """AsString DecodeBase64 EncodeBase64 ReduceJoin RegexFullMatch RegexReplace StaticRegexFullMatch
    StaticRegexReplace StringFormat StringJoin StringLength StringLower StringNGrams StringSplit
    StringSplitV2 StringStrip StringToHashBucket StringToHashBucketFast StringToHashBucketStrong
    StringUpper Substr UnicodeDecode UnicodeDecodeWithOffsets UnicodeEncode UnicodeScript
    UnicodeTranscode UnsortedSegmentJoin""",
)
