"""`tensorflow.python.ops.nn_grad`."""

from evergraph.autodiff.named_gradients import (
    AvgPoolGrad as _AvgPoolGrad,
    Conv2DGrad as _Conv2DGrad,
    EluGrad as _EluGrad,
    LeakyReluGrad as _LeakyReluGrad,
    MaxPoolGrad as _MaxPoolGrad,
    Relu6Grad as _Relu6Grad,
    ReluGrad as _ReluGrad,
    SeluGrad as _SeluGrad,
    SoftplusGrad as _SoftplusGrad,
    SoftsignGrad as _SoftsignGrad,
)
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
