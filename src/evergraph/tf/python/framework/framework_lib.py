"""`tensorflow.python.framework.framework_lib`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.graph.devices import DeviceSpec
    from evergraph.graph.shapes import TensorShape
    from evergraph.tf import (
        Dimension,
        Graph,
        GraphKeys,
        IndexedSlices,
        NoGradient,
        NotDifferentiable,
        Operation,
        RegisterGradient,
        SparseTensor,
        SparseTensorValue,
        Tensor,
        add_to_collection,
        add_to_collections,
        colocate_with,
        container,
        control_dependencies,
        convert_to_tensor,
        convert_to_tensor_or_indexed_slices,
        convert_to_tensor_or_sparse_tensor,
        device,
        get_collection,
        get_collection_ref,
        get_default_graph,
        get_seed,
        import_graph_def,
        make_ndarray,
        make_tensor_proto,
        name_scope,
        op_scope,
        register_tensor_conversion_function,
        reset_default_graph,
        set_random_seed,
    )
    from evergraph.tf.core.framework import op_def_pb2, types_pb2
    from evergraph.tf.python import pywrap_tensorflow, pywrap_tensorflow as py_tf
    from evergraph.tf.python.lib.io import file_io
    from evergraph.tf.python.util import compat, deprecation

__getattr__ = lazy_names(__name__, "evergraph.tf.python.framework.dtypes")
