"""`tensorflow.python.ops.io_ops`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.contrib.framework.deprecation import deprecated_endpoints
    from evergraph.tf import (
        FixedLengthRecordReader,
        IdentityReader,
        ReaderBase,
        TextLineReader,
        TFRecordReader,
        WholeFileReader,
    )
    from evergraph.tf.python.framework import dtypes
    from evergraph.tf.python.lib.io import python_io

__getattr__ = lazy_names(__name__, "evergraph.tf.python.ops.gen_io_ops")
