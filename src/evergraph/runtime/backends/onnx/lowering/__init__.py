"""How each op becomes ONNX nodes, or simpler ops. A module for each family."""

from evergraph.graph import Operation
from evergraph.runtime.backends.onnx.builder import LOWERINGS, Lowering
from evergraph.runtime.backends.onnx.lowering import (
    boxes,
    convolutions,
    cudnn,
    diagonals,
    gathering,
    matrices,
    movement,
    normalization,
    random,
    recurrent,
    reductions,
    resizing,
    scattering,
    slicing,
    sparse,
    speech,
    state,
    tensor_arrays,
)
from evergraph.runtime.backends.onnx.lowering.complex_numbers import lower_complex
from evergraph.runtime.backends.onnx.lowering.elementwise import by_formula


def lowering_for(op: Operation) -> Lowering:
    if any(tensor.dtype.is_complex for tensor in (*op.inputs, *op.outputs)):
        return lower_complex
    return LOWERINGS.get(op.type, by_formula)
