"""Graphs, operations and tensors. Nothing here knows a kernel."""

from evergraph.graph import dtypes, nest
from evergraph.graph.apply import apply_op, renamed
from evergraph.graph.collections import GraphKeys
from evergraph.graph.composites import (
    IndexedSlices,
    IndexedSlicesValue,
    SparseTensor,
    SparseTensorValue,
    convert_to_tensor_or_indexed_slices,
    convert_to_tensor_or_sparse_tensor,
    is_tensor,
)
from evergraph.graph.conversion import (
    constant,
    convert_n_to_tensor,
    convert_to_tensor,
    register_tensor_conversion_function,
)
from evergraph.graph.devices import DeviceSpec
from evergraph.graph.dtypes import DType
from evergraph.graph.function import FunctionGraph
from evergraph.graph.graph import Graph
from evergraph.graph.operation import Operation
from evergraph.graph.operators import Operators, VariableLike, register_operator
from evergraph.graph.origin import Origin, user_line
from evergraph.graph.saveables import AutoTrackable, SaveableObject, SaveSpec, Trackable
from evergraph.graph.scopes import (
    add_to_collection,
    add_to_collections,
    colocate_with,
    container,
    control_dependencies,
    device,
    executing_eagerly,
    get_collection,
    get_collection_ref,
    get_default_graph,
    graph_of,
    init_scope,
    name_scope,
    op_scope,
    reset_default_graph,
)
from evergraph.graph.shapes import Dimension, Dims, TensorShape, as_dims, merge_dims
from evergraph.graph.specs import SparseTensorSpec, TensorSpec, TypeSpec
from evergraph.graph.stacks import get_default_session
from evergraph.graph.static import static_dims, static_value
from evergraph.graph.tensor import Tensor, TensorLike
