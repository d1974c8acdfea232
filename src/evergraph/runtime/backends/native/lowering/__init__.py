"""How each op becomes views, formulas, loops and routines. An op that is not here runs its Python kernel."""

from evergraph.runtime.backends.native.lowering import (
    convolutions,
    elementwise,
    gathering,
    histograms,
    joining,
    matmul,
    movement,
    normalization,
    pooling,
    random,
    reductions,
    resizing,
    shapes,
    slicing,
    sparse_tensors,
    sums,
    tensor_arrays,
    updates,
)
from evergraph.runtime.backends.native.lowering.registry import Lowering, lowerings_of
