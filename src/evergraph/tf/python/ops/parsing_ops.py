"""`tensorflow.python.ops.parsing_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf.compat.v2.io import (
        decode_csv as decode_csv_v2,
        decode_raw,
        parse_example as parse_example_v2,
        parse_single_example as parse_single_example_v2_unoptimized,
    )
    from evergraph.tf.io import (
        FixedLenFeature,
        FixedLenSequenceFeature,
        SparseFeature,
        VarLenFeature,
        decode_csv,
        decode_raw as decode_raw_v1,
        parse_example,
        parse_sequence_example,
        parse_single_example,
        parse_single_sequence_example,
    )
    from evergraph.tf.python.framework import dtypes

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_parsing_ops")
