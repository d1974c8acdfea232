"""`tf.contrib.eager`."""

from evergraph.autodiff import GradientTape, custom_gradient
from evergraph.contrib.eager.environment import (
    ASYNC,
    DEVICE_PLACEMENT_EXPLICIT,
    DEVICE_PLACEMENT_SILENT,
    DEVICE_PLACEMENT_WARN,
    SYNC,
    Iterator,
    list_devices,
    num_gpus,
    run,
)
from evergraph.contrib.eager.gradients import (
    gradients_function,
    implicit_gradients,
    implicit_value_and_gradients,
    value_and_gradients_function,
)
from evergraph.contrib.eager.network import Network, Sequential
from evergraph.contrib.eager.saver import Saver, get_optimizer_variables, restore_variables_on_create
from evergraph.contrib.eager.template import make_template
from evergraph.eager.callbacks import py_function as py_func
from evergraph.eager.execution import enable_eager_execution
from evergraph.eager.function import defun, function
from evergraph.graph import (
    AutoTrackable as Checkpointable,
    executing_eagerly,
    executing_eagerly as in_eager_mode,
)
from evergraph.graph.specs import TensorSpec
from evergraph.saving.checkpoint import Checkpoint
from evergraph.tf._lazy import lazy_names
from evergraph.variables import ResourceVariable as Variable
from evergraph.variables.store import EagerVariableStore

__getattr__ = lazy_names(__name__)
