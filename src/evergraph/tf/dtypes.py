"""`tf.dtypes`."""

from evergraph.graph.dtypes import DType
from evergraph.graph.dtypes import QUANTIZED_DTYPES
from evergraph.graph.dtypes import as_dtype
from evergraph.graph.dtypes import bfloat16
from evergraph.graph.dtypes import bool
from evergraph.graph.dtypes import complex128
from evergraph.graph.dtypes import complex64
from evergraph.graph.dtypes import double
from evergraph.graph.dtypes import float16
from evergraph.graph.dtypes import float32
from evergraph.graph.dtypes import float64
from evergraph.graph.dtypes import half
from evergraph.graph.dtypes import int16
from evergraph.graph.dtypes import int32
from evergraph.graph.dtypes import int64
from evergraph.graph.dtypes import int8
from evergraph.graph.dtypes import qint16
from evergraph.graph.dtypes import qint32
from evergraph.graph.dtypes import qint8
from evergraph.graph.dtypes import quint16
from evergraph.graph.dtypes import quint8
from evergraph.graph.dtypes import resource
from evergraph.graph.dtypes import string
from evergraph.graph.dtypes import uint16
from evergraph.graph.dtypes import uint32
from evergraph.graph.dtypes import uint64
from evergraph.graph.dtypes import uint8
from evergraph.graph.dtypes import variant
from evergraph.ops import cast
from evergraph.ops import complex
from evergraph.ops import saturate_cast
from evergraph.tf import as_string
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
