"""`tensorflow.python.ops.string_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.ops.strings.splitting import string_split_v2
    from evergraph.tf import string_split, substr as substr_deprecated
    from evergraph.tf.compat.v2.strings import (
        length as string_length_v2,
        reduce_join as reduce_join_v2,
        substr as substr_v2,
        to_hash_bucket as string_to_hash_bucket,
        to_number as string_to_number,
    )
    from evergraph.tf.python.compat import compat
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.strings import (
        format as string_format,
        length as string_length,
        reduce_join,
        regex_full_match,
        regex_replace,
        substr,
        to_hash_bucket as string_to_hash_bucket_v1,
        to_number as string_to_number_v1,
    )

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_string_ops")
