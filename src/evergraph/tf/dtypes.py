"""`tf.dtypes`."""

from evergraph.graph.dtypes import (
    QUANTIZED_DTYPES,
    DType,
    as_dtype,
    bfloat16,
    bool,
    complex64,
    complex128,
    double,
    float16,
    float32,
    float64,
    half,
    int8,
    int16,
    int32,
    int64,
    qint8,
    qint16,
    qint32,
    quint8,
    quint16,
    resource,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
    variant,
)
from evergraph.ops import cast, complex, saturate_cast
from evergraph.tf import as_string
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
