"""Element types, with TensorFlow's names and enum numbers."""

from __future__ import annotations

import builtins
from typing import Any

import numpy as np

_REF_OFFSET = 100
_BFLOAT16_MAX = float.fromhex("0x1.fep127")

_BY_ENUM: dict[int, DType] = {}


class DType:
    """An element type. There is one object for each type, so `is` compares them too.

    `numpy` is the dtype of the arrays that hold its values. NumPy has no bfloat16 of its own, so float32
    holds those; strings, resources and variants are held as objects.
    """

    name: str
    as_datatype_enum: int
    numpy: np.dtype[Any]
    base_dtype: DType
    is_bool: builtins.bool
    is_integer: builtins.bool
    is_unsigned: builtins.bool
    is_floating: builtins.bool
    is_complex: builtins.bool
    is_quantized: builtins.bool
    is_numpy_compatible: builtins.bool
    _is_ref_dtype: builtins.bool
    _as_ref: DType

    def __new__(cls, type_enum: int) -> DType:
        try:
            return _BY_ENUM[int(type_enum)]
        except KeyError:
            raise TypeError(f"type_enum is not a valid DataType: {type_enum}") from None

    def __reduce__(self) -> tuple[type[DType], tuple[int]]:
        return DType, (self.as_datatype_enum,)

    @property
    def as_numpy_dtype(self) -> Any:
        """The NumPy scalar type, such as `np.float32`."""
        if not self.is_numpy_compatible:
            raise KeyError(f"{self.name} has no NumPy type")
        if self.base_dtype is bfloat16:
            import ml_dtypes

            return ml_dtypes.bfloat16
        if self.is_quantized:
            return np.dtype([(self.base_dtype.name, self.numpy)])
        return object if self.base_dtype is string else self.numpy.type

    @property
    def real_dtype(self) -> DType:
        """The type of a complex number's parts; any other type is its own."""
        return as_dtype(np.finfo(self.numpy).dtype) if self.is_complex else self

    @property
    def size(self) -> int:
        """Bytes for one element."""
        if not self.is_numpy_compatible:
            return 1
        return 2 if self.base_dtype is bfloat16 else self.numpy.itemsize

    @property
    def min(self) -> Any:
        """The lowest finite value."""
        return self._extremes("minimum")[0]

    @property
    def max(self) -> Any:
        """The highest finite value."""
        return self._extremes("maximum")[1]

    @property
    def limits(self) -> tuple[Any, Any]:
        """The range of an image's intensities in this type."""
        return (0, 1) if self.is_floating else (0, self.max)

    def _extremes(self, wanted: str) -> tuple[Any, Any]:
        if self.base_dtype is bfloat16:
            return np.float32(-_BFLOAT16_MAX), np.float32(_BFLOAT16_MAX)
        if self.is_floating:
            return np.finfo(self.numpy).min, np.finfo(self.numpy).max
        if self.is_integer:
            return np.iinfo(self.numpy).min, np.iinfo(self.numpy).max
        raise TypeError(f"Cannot find {wanted} value of {self}.")

    def is_compatible_with(self, other: Any) -> builtins.bool:
        """Whether a tensor of type `other` can stand in for this type, as a reference can."""
        other = as_dtype(other)
        return self is other or self is other.base_dtype

    def __eq__(self, other: object) -> builtins.bool:
        if isinstance(other, DType):
            return self is other
        return self is _find(other)

    def __hash__(self) -> int:
        return self.as_datatype_enum

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"

    def __repr__(self) -> str:
        return f"tf.{self.name}"


def _define(name: str, enum: int, holder: str | None = None) -> DType:
    """Create a type and its reference form."""
    base, ref = object.__new__(DType), object.__new__(DType)
    for dtype, suffix, number in (base, "", enum), (ref, "_ref", enum + _REF_OFFSET):
        dtype.name, dtype.as_datatype_enum = name + suffix, number
        dtype.base_dtype, dtype._as_ref, dtype._is_ref_dtype = base, ref, dtype is ref
        dtype.numpy = np.dtype(holder or name)
        dtype.is_quantized = name.startswith("q")
        kind = "q" if dtype.is_quantized else dtype.numpy.kind
        dtype.is_bool, dtype.is_floating, dtype.is_complex = kind == "b", kind == "f", kind == "c"
        dtype.is_integer, dtype.is_unsigned = kind in "iu", kind == "u"
        dtype.is_numpy_compatible = name not in ("resource", "variant")
        _BY_ENUM[number] = dtype
    return base


float32 = _define("float32", 1)
float64 = double = _define("float64", 2)
int32 = _define("int32", 3)
uint8 = _define("uint8", 4)
int16 = _define("int16", 5)
int8 = _define("int8", 6)
string = _define("string", 7, "object")
complex64 = _define("complex64", 8)
int64 = _define("int64", 9)
bool = _define("bool", 10)
qint8 = _define("qint8", 11, "int8")
quint8 = _define("quint8", 12, "uint8")
qint32 = _define("qint32", 13, "int32")
bfloat16 = _define("bfloat16", 14, "float32")
qint16 = _define("qint16", 15, "int16")
quint16 = _define("quint16", 16, "uint16")
uint16 = _define("uint16", 17)
complex128 = _define("complex128", 18)
float16 = half = _define("float16", 19)
resource = _define("resource", 20, "object")
variant = _define("variant", 21, "object")
uint32 = _define("uint32", 22)
uint64 = _define("uint64", 23)

float16_ref, float32_ref, float64_ref = float16._as_ref, float32._as_ref, float64._as_ref
int32_ref, int64_ref, string_ref, bool_ref = int32._as_ref, int64._as_ref, string._as_ref, bool._as_ref

QUANTIZED_DTYPES = frozenset({qint8, quint8, qint16, quint16, qint32})

_BY_NAME = {dtype.name: dtype for dtype in _BY_ENUM.values()}
_BY_NAME |= {
    alias + suffix: _BY_NAME[name + suffix]
    for alias, name in {"half": "float16", "float": "float32", "double": "float64"}.items()
    for suffix in ("", "_ref")
}
_BY_NUMPY = {
    np.dtype(dtype.as_numpy_dtype): dtype
    for dtype in _BY_ENUM.values()
    if dtype.is_numpy_compatible and not dtype._is_ref_dtype and dtype is not bfloat16
}
_BY_PYTHON_TYPE: dict[type, DType] = {float: float32, builtins.bool: bool, object: string}


def runtime_name(dtype: DType) -> str:
    """The name that the errors of TensorFlow's runtime use, such as `float_ref`."""
    base = dtype.base_dtype.name
    return dtype.name.replace(
        base, {"float16": "half", "float32": "float", "float64": "double"}.get(base, base)
    )


def _find(value: Any) -> DType | None:
    if isinstance(value, str):
        return _BY_NAME.get(value)
    if isinstance(value, np.dtype):
        if value.kind == "V" and value.name == "bfloat16":
            return bfloat16
        return string if value.kind in "SU" else _BY_NUMPY.get(value.newbyteorder("="))
    if isinstance(value, type):
        if issubclass(value, np.generic):
            return _find(np.dtype(value))
        return _BY_PYTHON_TYPE.get(value)
    if isinstance(value, int | np.integer):
        return _BY_ENUM.get(int(value))
    return None


def as_dtype(type_value: Any) -> DType:
    """The DType for a name, an enum number, or a NumPy or Python type."""
    if isinstance(type_value, DType):
        return type_value
    dtype = _find(type_value)
    if dtype is None:
        raise TypeError(f"Cannot convert value {type_value!r} to a TensorFlow DType.")
    return dtype
