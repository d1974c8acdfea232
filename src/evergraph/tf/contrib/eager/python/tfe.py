"""`tensorflow.contrib.eager.python.tfe`."""

from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from evergraph.eager.context import num_gpus
    from evergraph.graph.saveables import AutoTrackable as Checkpointable
    from evergraph.testing.test_util import (
        run_all_in_graph_and_eager_modes as run_all_tests_in_graph_and_eager_modes,
        run_in_graph_and_eager_modes as run_test_in_graph_and_eager_modes,
    )
    from evergraph.tf import (
        GradientTape,
        TensorSpec,
        custom_gradient,
        enable_eager_execution,
        executing_eagerly,
        executing_eagerly as in_eager_mode,
        function,
        py_function as py_func,
    )
    from evergraph.tf.config import experimental_list_devices as list_devices
    from evergraph.tf.contrib.eager import (
        ASYNC,
        DEVICE_PLACEMENT_EXPLICIT,
        DEVICE_PLACEMENT_SILENT,
        DEVICE_PLACEMENT_WARN,
        SYNC,
        EagerVariableStore,
        Iterator,
        Network,
        Saver,
        Sequential,
        Variable,
        defun,
        get_optimizer_variables,
        gradients_function,
        implicit_gradients,
        implicit_value_and_gradients,
        make_template,
        restore_variables_on_create,
        run,
        value_and_gradients_function,
    )
    from evergraph.tf.contrib.eager.python import metrics
    from evergraph.tf.train import Checkpoint

__getattr__ = lazy_names(__name__)
