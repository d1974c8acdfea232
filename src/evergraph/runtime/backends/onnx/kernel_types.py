"""The dtypes in which ONNX ops compute. The standard allows more than onnxruntime has kernels for."""

from __future__ import annotations

from evergraph.graph import DType, dtypes

_GROUPS = {
    "float32": (
        "Acos Acosh Asin Asinh Atan Atanh AveragePool Conv ConvTranspose Cosh Det Elu Erf LRN LeakyRelu "
        "Resize Selu Sinh Softplus Softsign Tan"
    ),
    "float32 float64": (
        "Ceil Cos Exp Floor IsNaN Log LogSoftmax MaxPool Reciprocal Relu Round Sigmoid Sin Softmax Sqrt Tanh"
    ),
    "float32 float64 int32 int64 uint64": (
        "Abs Add Clip Div Greater GreaterOrEqual Less LessOrEqual MatMul Max Min Mod Mul Pad Sign Sub"
    ),
    "float32 float64 int32 int64": (
        "ArgMax ArgMin CumSum Einsum Neg Pow Range ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
        "ScatterElements SplitToSequence TopK Where"
    ),
    "float32 float64 int32 int64 uint64 bool": "Equal",
    "float32 float64 int64": "Unique",
}
_KERNELS = {kind: names.split() for names, kinds in _GROUPS.items() for kind in kinds.split()}
# These only move values, so the bits of a uint64 may pass as an int64.
_MOVING = {"Where", "SplitToSequence", "Unique"}


def computing_dtype(kind: str, dtype: DType) -> DType:
    """The narrowest dtype with a kernel that holds every value of `dtype`, or else float32."""
    names = _KERNELS.get(kind)
    if names is None or dtype.name in names or dtype is dtypes.string:
        return dtype
    if dtype is dtypes.uint64 and kind not in _MOVING:
        return dtype
    wider = ["int32", "int64", "float64"][dtype.size >= 4 :] if not dtype.is_floating else []
    return dtypes.as_dtype(next((name for name in wider if name in names), "float32"))
