"""`tf.contrib.framework`."""

from evergraph.contrib.framework.arg_scopes import (
    add_arg_scope,
    arg_scope,
    arg_scope_func_key,
    arg_scoped_arguments,
    current_arg_scope,
    has_arg_scope,
)
from evergraph.contrib.framework.assigning import (
    assign_from_checkpoint,
    assign_from_checkpoint_fn,
    assign_from_values,
    assign_from_values_fn,
)
from evergraph.contrib.framework.checkpoint_utils import (
    init_from_checkpoint,
    list_variables,
    load_checkpoint,
    load_variable,
)
from evergraph.contrib.framework.deprecation import deprecated, deprecated_arg_values, deprecated_args
from evergraph.contrib.framework.tensors import (
    assert_scalar_int,
    get_name_scope,
    get_placeholders,
    prepend_name_scope,
    reduce_sum_n,
    strip_name_scope,
    with_same_shape,
    with_shape,
)
from evergraph.contrib.framework.variables import (
    VariableDeviceChooser,
    add_model_variable,
    assert_or_get_global_step,
    filter_variables,
    get_local_variables,
    get_model_variables,
    get_trainable_variables,
    get_unique_variable,
    get_variable_full_name,
    get_variables,
    get_variables_by_name,
    get_variables_by_suffix,
    get_variables_to_restore,
    global_variable,
    local_variable,
    model_variable,
    variable,
)
from evergraph.graph import convert_to_tensor_or_sparse_tensor, is_tensor, nest
from evergraph.ops import (
    argsort,
    assert_same_float_dtype,
    assert_scalar,
    smart_cond,
    smart_constant_value,
    sort,
)
from evergraph.ops.weights_broadcast import remove_squeezable_dimensions
from evergraph.tf._lazy import lazy_names
from evergraph.variables import (
    assert_global_step,
    create_global_step,
    get_global_step,
    get_or_create_global_step,
)
from evergraph.variables.convolution_initializers import (
    ConvolutionDeltaOrthogonal as convolutional_delta_orthogonal,
    ConvolutionOrthogonal1D as convolutional_orthogonal_1d,
    ConvolutionOrthogonal2D as convolutional_orthogonal_2d,
    ConvolutionOrthogonal3D as convolutional_orthogonal_3d,
)

__getattr__ = lazy_names(__name__)
