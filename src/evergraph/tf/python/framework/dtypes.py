"""`tensorflow.python.framework.dtypes`."""

import builtins
from typing import TYPE_CHECKING

import numpy as np

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.dtypes import (
        QUANTIZED_DTYPES,
        DType,
        as_dtype,
        bfloat16,
        bool,
        bool_ref,
        complex64,
        complex128,
        double,
        double as float64,
        float16_ref,
        float16_ref as half_ref,
        float32,
        float32_ref,
        float64_ref,
        float64_ref as double_ref,
        half,
        half as float16,
        int8,
        int16,
        int32,
        int32_ref,
        int64,
        int64_ref,
        qint8,
        qint16,
        qint32,
        quint8,
        quint16,
        resource,
        string,
        string_ref,
        uint8,
        uint16,
        uint32,
        uint64,
        variant,
    )
    from evergraph.platform.tf_export import tf_export

__getattr__ = lazy_names(__name__)
