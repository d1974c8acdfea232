"""`tf.contrib.framework`."""

import sys

from evergraph.contrib.framework.argument_scopes import add_arg_scope
from evergraph.contrib.framework.argument_scopes import arg_scope
from evergraph.contrib.framework.argument_scopes import arg_scope_func_key
from evergraph.contrib.framework.argument_scopes import arg_scoped_arguments
from evergraph.contrib.framework.argument_scopes import current_arg_scope
from evergraph.contrib.framework.argument_scopes import has_arg_scope
from evergraph.contrib.framework.assigning import assign_from_checkpoint
from evergraph.contrib.framework.assigning import assign_from_checkpoint_fn
from evergraph.contrib.framework.assigning import assign_from_values
from evergraph.contrib.framework.assigning import assign_from_values_fn
from evergraph.contrib.framework.tensors import assert_scalar_int
from evergraph.contrib.framework.tensors import get_name_scope
from evergraph.contrib.framework.tensors import get_placeholders
from evergraph.contrib.framework.tensors import prepend_name_scope
from evergraph.contrib.framework.tensors import reduce_sum_n
from evergraph.contrib.framework.tensors import strip_name_scope
from evergraph.contrib.framework.tensors import with_same_shape
from evergraph.contrib.framework.tensors import with_shape
from evergraph.contrib.framework.variables import VariableDeviceChooser
from evergraph.contrib.framework.variables import add_model_variable
from evergraph.contrib.framework.variables import assert_or_get_global_step
from evergraph.contrib.framework.variables import filter_variables
from evergraph.contrib.framework.variables import get_local_variables
from evergraph.contrib.framework.variables import get_model_variables
from evergraph.contrib.framework.variables import get_trainable_variables
from evergraph.contrib.framework.variables import get_unique_variable
from evergraph.contrib.framework.variables import get_variable_full_name
from evergraph.contrib.framework.variables import get_variables
from evergraph.contrib.framework.variables import get_variables_by_name
from evergraph.contrib.framework.variables import get_variables_by_suffix
from evergraph.contrib.framework.variables import get_variables_to_restore
from evergraph.contrib.framework.variables import global_variable
from evergraph.contrib.framework.variables import local_variable
from evergraph.contrib.framework.variables import model_variable
from evergraph.contrib.framework.variables import variable
from evergraph.graph import convert_to_tensor_or_sparse_tensor
from evergraph.graph import is_tensor
from evergraph.graph import nest
from evergraph.ops import argsort
from evergraph.ops import assert_same_float_dtype
from evergraph.ops import assert_scalar
from evergraph.ops import smart_cond
from evergraph.ops import smart_constant_value
from evergraph.ops import sort
from evergraph.saving.initializing import init_from_checkpoint
from evergraph.saving.reading import list_variables
from evergraph.saving.reading import load_checkpoint
from evergraph.saving.reading import load_variable
from evergraph.variables import assert_global_step
from evergraph.variables import create_global_step
from evergraph.variables import get_global_step
from evergraph.variables import get_or_create_global_step
from evergraph.tf._lazy import lazy_names

# Programs also import these names by the paths of TensorFlow's own files.
python = ops = framework = variables = checkpoint_utils = tensor_util = sys.modules[__name__]

__getattr__ = lazy_names(__name__)
