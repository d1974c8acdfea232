"""`tensorflow.python.ops.math_grad`."""

from evergraph.autodiff.named_gradients import (
    AddGrad as _AddGrad,
    MatMulGrad as _MatMulGrad,
    MulGrad as _MulGrad,
    SigmoidGrad as _SigmoidGrad,
    TanhGrad as _TanhGrad,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
