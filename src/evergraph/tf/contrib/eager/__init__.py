"""`tf.contrib.eager`."""

from evergraph.autodiff import GradientTape
from evergraph.autodiff import custom_gradient
from evergraph.contrib.eager.gradients import gradients_function
from evergraph.contrib.eager.gradients import implicit_gradients
from evergraph.contrib.eager.gradients import implicit_value_and_gradients
from evergraph.contrib.eager.gradients import value_and_gradients_function
from evergraph.contrib.eager.network import Network
from evergraph.contrib.eager.network import Sequential
from evergraph.contrib.eager.saver import Saver
from evergraph.contrib.eager.saver import get_optimizer_variables
from evergraph.contrib.eager.saver import restore_variables_on_create
from evergraph.contrib.eager.environment import ASYNC
from evergraph.contrib.eager.environment import DEVICE_PLACEMENT_EXPLICIT
from evergraph.contrib.eager.environment import DEVICE_PLACEMENT_SILENT
from evergraph.contrib.eager.environment import DEVICE_PLACEMENT_WARN
from evergraph.contrib.eager.environment import SYNC
from evergraph.contrib.eager.environment import Iterator
from evergraph.contrib.eager.environment import list_devices
from evergraph.contrib.eager.environment import num_gpus
from evergraph.contrib.eager.environment import run
from evergraph.eager.callbacks import py_function as py_func
from evergraph.eager.execution import enable_eager_execution
from evergraph.eager.function import defun
from evergraph.eager.function import function
from evergraph.graph import AutoTrackable as Checkpointable
from evergraph.graph import executing_eagerly
from evergraph.graph import executing_eagerly as in_eager_mode
from evergraph.graph.specs import TensorSpec
from evergraph.saving.checkpoint import Checkpoint
from evergraph.variables import ResourceVariable as Variable
from evergraph.variables import make_template
from evergraph.variables.store import EagerVariableStore
from evergraph.tf._lazy import lazy_names

__getattr__ = lazy_names(__name__)
