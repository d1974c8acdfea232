"""The helpers in TensorFlow's internal modules that libraries call."""

import collections
import functools
import sys
import types

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def run(fetches, feeds=None):
    with tf.Session() as session:
        session.run([tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer()])
        return session.run(fetches, feeds)


def case_modules_that_standalone_slim_imports():
    from tensorflow.python import tf2
    from tensorflow.python.framework import device_spec
    from tensorflow.python.keras.engine import input_spec

    print(bool(tf2.enabled()), device_spec.DeviceSpecV2(job="ps", task=1).to_string(), input_spec.InputSpec(ndim=3).ndim)


def case_long_paths_of_contrib():
    from tensorflow.contrib.framework.python.ops import arg_scope, arg_scope as afterwards
    from tensorflow.contrib.framework.python.ops.arg_scope import add_arg_scope
    from tensorflow.contrib.layers.python.layers import layers, utils
    from tensorflow.contrib.learn.python.learn.datasets.mnist import read_data_sets
    from tensorflow.contrib.slim.python.slim.data import parallel_reader
    from tensorflow.contrib.slim.python.slim.nets import resnet_v1

    print(arg_scope is afterwards is tf.contrib.slim.arg_scope, add_arg_scope is tf.contrib.slim.add_arg_scope)
    print(layers.conv2d is tf.contrib.layers.conv2d, utils.two_element_tuple(2), read_data_sets.__name__)
    print(resnet_v1.resnet_v1_50.__name__)
    for name in ("b.rec", "a.rec"):
        open(name, "w").close()
    print(sorted(path[-5:] for path in parallel_reader.get_data_files("*.rec")))


def case_probes_find_only_what_exists():
    from tensorflow.python.framework import ops
    from tensorflow.python.ops import array_ops, gen_nn_ops, math_ops, rnn_cell_impl

    print([hasattr(ops, name) for name in ("matmul", "Session", "_Tensor", "Tensor")])
    print(hasattr(array_ops, "matmul"), hasattr(math_ops, "reshape"), hasattr(gen_nn_ops, "mat_mul"))
    print(hasattr(gen_nn_ops, "_relu_grad"), hasattr(rnn_cell_impl, "_linear"), hasattr(rnn_cell_impl, "_like_rnncell"))


def case_generated_builders_name_their_parameters():
    from tensorflow.python.ops import gen_array_ops, gen_math_ops, math_ops

    show("sum", run(gen_math_ops._sum(input=[[1, 2]], axis=1, keep_dims=True)))
    show("select", run(math_ops.select(condition=[True, False], x=[1, 2], y=[3, 4])))
    show("squeeze", run(gen_array_ops.squeeze([[[1]]], axis=[0])))
    show("raw", run(tf.raw_ops.Mean(input=[[1.0, 2.0]], axis=1)))


def case_internal_functions_have_the_order_of_version_2():
    from tensorflow.python.ops import array_ops, confusion_matrix, math_ops, nn_ops

    show("gather", run(array_ops.gather_v2([[1, 2], [3, 4]], [1], None, 1)))
    show("pad", run(array_ops.pad_v2([1], [[1, 0]], "CONSTANT", 7)))
    show("confusion", run(confusion_matrix.confusion_matrix([0, 1], [0, 0], 2, [2, 3])))
    show("bincount", run(math_ops.bincount([1, 1, 2])))
    show("top", run(nn_ops.in_top_k_v2([1], [[0.1, 0.9]], 1)))
    show("listdiff", run(array_ops.listdiff([1, 2, 3], [2], tf.int64).idx))


def case_shapes_without_folding():
    from tensorflow.python.ops import array_ops

    x = tf.zeros([2, 3])
    for function in (array_ops.shape_internal, array_ops.size_internal, array_ops.rank_internal):
        print(function(x).op.type, function(x, optimize=False).name, run(function(x, optimize=False)))


def case_static_broadcasting():
    from tensorflow.python.framework import common_shapes

    for x, y in [([2, 1], [3]), ([None, 1], [1, None]), ([None], [4]), ([None], [0]), ([0], [1]), (None, [2]), ([2], [3])]:
        x, y = tf.TensorShape(x), tf.TensorShape(y)
        raises("broadcast", lambda: print(common_shapes.broadcast_shape(x, y)))
        print(common_shapes.is_broadcast_compatible(x, y))


def case_pure_variable_scope_leaves_ops_alone():
    from tensorflow.python.ops import variable_scope

    with variable_scope._pure_variable_scope("a", old_name_scope="old/") as scope:
        print(tf.get_variable("v", []).name, tf.no_op().name, scope.original_name_scope)
    with variable_scope._pure_variable_scope(scope, reuse=True):
        print(tf.get_variable("v").name, tf.get_variable_scope().original_name_scope)
    print(repr(tf.get_variable_scope().name))


def case_inspection():
    from tensorflow.python.util import tf_contextlib, tf_decorator, tf_inspect

    def f(a, b, c=3, **more):
        """Text."""

    @tf_contextlib.contextmanager
    def block(size):
        yield size

    wrapper = tf_decorator.make_decorator(f, lambda *args: None)
    decorators, target = tf_decorator.unwrap(wrapper)
    print([each.decorator_name for each in decorators], target is f, wrapper.__name__, wrapper.__doc__)
    print(tuple(tf_inspect.getargspec(wrapper)), tf_inspect.getargspec(block).args, tf_inspect.isgeneratorfunction(block))
    print(tuple(tf_inspect.getargspec(functools.partial(f, 1, b=2))))
    raises("gap", lambda: tf_inspect.getargspec(functools.partial(f, a=2)))
    print(sorted(tf_inspect.getcallargs(wrapper, 1, 2).items()), tf_inspect.stack()[0][3])
    print(tf_inspect.getargspec(tf.get_variable).args[:3], tf_inspect.getargspec(tf.contrib.layers.fully_connected).args[:3])
    tf_decorator.rewrap(wrapper, f, len)
    print(wrapper.__wrapped__ is len, tf_decorator.unwrap(wrapper)[1] is len)


def case_libraries_trim_their_names():
    from tensorflow.python.util import all_util, deprecation, lazy_loader, tf_export

    module = sys.modules["library"] = types.ModuleType("library", "Text.\n\n@@kept\n@@absent\n")
    vars(module).update(kept=1, allowed=2, dropped=3, _private=4)
    print(all_util.make_all("library"))
    all_util.remove_undocumented("library", ["allowed"])
    print([name for name in dir(module) if not name.startswith("__")])
    scope = {}
    print(lazy_loader.LazyLoader("late", scope, "colorsys").rgb_to_hls(0, 0, 0), scope["late"].__name__)
    exported = tf_export.tf_export("a.b", v1=["c"])(lambda: 5)
    print(exported(), exported._tf_api_names, exported._tf_api_names_v1)
    with deprecation.silence():
        print(deprecation.deprecated_alias("old", "new", lambda: 6)())


def case_identity_containers():
    from tensorflow.python.util import object_identity

    first, second = [1], [1]
    members, table = object_identity.ObjectIdentitySet([first]), object_identity.ObjectIdentityDictionary()
    table[first] = "x"
    print(first in members, second in members, table.get(first), table.get(second), len(members.difference([first])))


def case_nest_of_datasets():
    from tensorflow.python.data.util import nest

    Pair = collections.namedtuple("Pair", "a b")
    structure = {"y": Pair([1, 2], 3), "x": ([4],)}
    print(nest.flatten(structure), sorted(nest.pack_sequence_as(structure, [7, [8], 9]).items()))
    print(nest.map_structure(lambda a, b: a + b, ([1], 2), ([3], 4)), nest.flatten_up_to((0, 0), ((1, [2]), 3)))
    print(nest.map_structure_up_to((0,), len, ((1, [2]),)))
    raises("other", lambda: nest.assert_same_structure(([1, 2],), ((1, 2),)))


def case_own_classes_are_fetched_and_fed():
    from tensorflow.python.client import session

    class Squared:
        def __init__(self, tensor):
            self.tensor, self.square = tensor, tf.square(tensor)

    register = lambda: session.register_session_run_conversion_functions(
        Squared, lambda x: ([x.square], lambda values: -values[0]), lambda x, value: [(x.tensor, value)], lambda x: [x.tensor]
    )
    register()
    x = Squared(tf.placeholder(tf.float32, []))
    print(run({"a": x}, {x: 3})["a"])
    with tf.Session() as opened:
        print(opened.partial_run(opened.partial_run_setup([x], [x]), x, {x: 2}))
    raises("twice", register)


def case_control_flow_membership():
    from tensorflow.python.ops import control_flow_util as util

    made = []

    def body(i):
        made.append(i + 1)
        return tf.cond(i < 1, lambda: made.append(i * 2) or i + 1, lambda: i + 1)

    result = tf.while_loop(lambda i: i < 2, body, [0])
    print(util.IsInWhileLoop(result.op), util.IsLoopExit(result.op), util.GetOutputContext(result.op))
    for op in [each.op for each in made]:
        context = op._get_control_flow_context()
        print(util.IsInWhileLoop(op), util.IsInCond(op), util.IsLoopExit(op), util.GetContainingXLAContext(context))
        print(util.OpInContext(made[1].op, context), util.IsContainingContext(context, made[1].op._get_control_flow_context()))
    print(util.GraphOrParentsInXlaContext(tf.get_default_graph()))


def case_reachable_and_symbolic():
    from tensorflow.python.keras.utils import tf_utils

    x = tf.placeholder(tf.float32, name="x")
    tf.add(x, tf.constant(1.0, name="one"), name="y")
    print(sorted(each.name for each in tf_utils.get_reachable_from_inputs([x])))
    print(tf_utils.is_symbolic_tensor(x), tf_utils.is_symbolic_tensor(np.ones(1)), tf_utils.constant_value(1))
    print(run(tf_utils.smart_cond(tf.Variable(False), lambda: tf.constant(1), lambda: tf.constant(2))))


def case_sizes_of_convolutions():
    from tensorflow.python.layers import utils

    for padding in ("same", "valid", "full"):
        print(utils.conv_output_length(10, 3, padding, 2, 2), utils.conv_input_length(4, 3, padding, 2), utils.deconv_output_length(4, 3, padding, 2))


def case_metric_helpers():
    from tensorflow.python.ops import metrics_impl

    values, updates = metrics_impl._confusion_matrix_at_thresholds(
        tf.constant([1, 0, 1]), tf.constant([0.9, 0.6, 0.2]), [0.1, 0.5], includes=("fp", "tp")
    )
    print(sorted((key, value.tolist()) for key, value in run(updates).items()), names(tf.local_variables()))
    predictions, labels, _ = metrics_impl._remove_squeezable_dimensions(tf.zeros([3, 1]), tf.zeros([3], tf.int32), None)
    print(predictions.shape, predictions.dtype.name, labels.dtype.name)
    print(run(metrics_impl._safe_scalar_div(tf.constant(1.0), tf.constant(0.0), "q")))
    print(run(metrics_impl._aggregate_variable(values["tp"], ["mine"])), len(tf.get_collection("mine")))


def case_resources():
    from tensorflow.python.ops import resources

    variable = tf.Variable(1.0, use_resource=True, name="v")
    resources.register_resource(variable.handle, variable.initializer, variable.is_initialized())
    with tf.Session() as session:
        print(session.run(resources.report_uninitialized_resources()))
        session.run(resources.initialize_resources(resources.shared_resources()))
        print(session.run(resources.report_uninitialized_resources()))


def case_op_registry():
    from tensorflow.python.framework import meta_graph, op_def_registry

    found = op_def_registry.get_registered_ops()
    print([argument.name for argument in found["MatMul"].input_arg], found["VariableV2"].is_stateful)
    tf.square(2.0)
    print([op.name for op in meta_graph.stripped_op_list_for_graph(tf.get_default_graph().as_graph_def()).op])


def case_attributes_without_dependency():
    from tensorflow.python.training.tracking import data_structures

    module = tf.Module()
    module.kept = tf.Variable(1.0, use_resource=True)
    module.hidden = data_structures.NoDependency([tf.Variable(2.0, use_resource=True)])
    print(type(module.hidden).__name__, len(module.variables))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        path = tf.train.Checkpoint(module=module).write("./model")
    print([key for key, _ in tf.train.list_variables(path)])


def case_tapes_take_a_hand_written_step():
    from tensorflow.python.eager import context, tape

    with context.eager_mode():
        x = tf.constant(3.0)
        with tf.GradientTape() as recording:
            recording.watch(x)
            with tape.stop_recording():
                y = x * x
            tape.record_operation("Mine", [y], [x], lambda grad: [grad * 10])
        print(recording.gradient(y, x).numpy(), context.context().executing_eagerly())
    print(context.context().executing_eagerly())


def case_summary_scopes_devices_and_shards():
    from tensorflow.python.framework import device
    from tensorflow.python.ops import summary_op_util
    from tensorflow.python.tpu import tpu_function

    with tf.name_scope("outer"), summary_op_util.summary_scope("a b", "family") as (tag, scope):
        print(tag, scope)
    with tf.device(device.merge_device("/job:ps")), tf.device("/cpu:0"):
        print(tf.no_op().device)
    with tpu_function.tpu_shard_context(8):
        print(tpu_function.get_tpu_context().number_of_shards)
    print(tpu_function.get_tpu_context().number_of_shards)


def case_sparse_helpers():
    from tensorflow.python.ops import sparse_ops

    x = tf.SparseTensor([[0, 1]], [2.0], [1, 2])
    print(run(sparse_ops.sparse_dense_cwise_add(x, tf.constant([10.0, 20.0]))).values)
    print(run(sparse_ops.deserialize_sparse(tf.serialize_sparse(x), tf.float32)).indices.tolist())


def case_a_test_runs_in_both_modes():
    import unittest

    from tensorflow.python.framework import test_util

    class Both(tf.test.TestCase):
        @test_util.run_in_graph_and_eager_modes
        def test_sum(self):
            print(tf.executing_eagerly(), self.evaluate(tf.add(1, 2)))

        @test_util.run_v2_only
        def test_skipped(self):
            print("ran")

    result = unittest.TestResult()
    unittest.TestSuite([Both("test_sum"), Both("test_skipped")]).run(result)
    print(result.errors, result.failures)


def case_rows_changed_in_place():
    from tensorflow.python.ops import inplace_ops

    x = tf.ones([3, 2]) * tf.placeholder_with_default(1.0, [])
    print(run(inplace_ops.inplace_update(x, 1, [5.0, 6.0])).tolist())
    print(run(inplace_ops.inplace_add(x, [0, 2], [[1.0, 2.0], [3.0, 4.0]])).tolist())
    print(run(inplace_ops.inplace_sub(x, None, tf.fill([3, 2], 3.0))).tolist(), run(inplace_ops.empty_like(x, True)).tolist())


def case_graphs_cut_for_inference():
    from tensorflow.python.ops import op_selector
    from tensorflow.python.tools import optimize_for_inference_lib, strip_unused_lib

    x = tf.square(tf.constant([2.0], name="raw"), name="x")
    y = tf.negative(tf.identity(tf.exp(x, name="e"), name="same"), name="y")
    tf.add(y, y, name="unused")
    stored = tf.get_default_graph().as_graph_def()
    for cut in (strip_unused_lib.strip_unused, optimize_for_inference_lib.optimize_for_inference):
        print([(node.name, node.op, list(node.input)) for node in cut(stored, ["x"], ["y"], 1).node])
    raises("absent", lambda: strip_unused_lib.strip_unused(stored, ["z"], ["y"], [1]))
    print([op.name for op in op_selector.get_backward_walk_ops([y.op], stop_at_ts=[x])])


def case_helpers_of_distributions():
    from tensorflow.python.ops.distributions import util

    def constructor(a, b=2, **more):
        return util.parent_frame_arguments()

    x, shift = tf.zeros([2, 3, 4]), tf.placeholder_with_default(-1, [])
    print(util.rotate_transpose(x, 1).shape, run(util.rotate_transpose(x, shift)).shape)
    print(util.prefer_static_rank(x), util.prefer_static_shape(x).tolist(), util.dimension_size(x, -1))
    print(run(util.pick_vector(shift < 0, [1, 2], [3])).tolist(), run(util.log_combinations(3.0, [1.0, 2.0])))
    print(util.gen_new_seed(7, "salt"), util.gen_new_seed(8, "gamma"), sorted(constructor(1, c=3).items()))
    print(util.AppendDocstring("Note.")(constructor).__doc__)


def case_events_and_variables_as_protos():
    from tensorflow.python.distribute import summary_op_util
    from tensorflow.python.framework import constant_op
    from tensorflow.python.ops import resource_variable_ops
    from tensorflow.python.summary.writer.event_file_writer import EventFileWriter

    writer = EventFileWriter("logs", filename_suffix=".mine")
    writer.add_event(tf.Event(step=4))
    writer.close()
    print([event.step for event in tf.train.summary_iterator(tf.gfile.Glob("logs/*.mine")[0])], bool(summary_op_util.skip_summary()))
    print(resource_variable_ops._from_proto_fn(resource_variable_ops._to_proto_fn(tf.Variable(1.0, name="v"))).name)
    print(run(constant_op._tensor_shape_tensor_conversion_function(tf.TensorShape([2, 3]))).tolist())


def case_built_in_gradients_serve_overrides():
    from tensorflow.python.ops import gradients_impl, math_grad, nn_grad

    @tf.RegisterGradient("Guided")
    def guided(op, grad):
        name = "_%sGrad" % op.type
        return tf.nn.relu(getattr(nn_grad if hasattr(nn_grad, name) else math_grad, name)(op, grad))

    x = tf.constant([-1.0, 2.0, 3.0])
    for op_type, function in [("Relu", tf.nn.relu), ("Elu", tf.nn.elu), ("Softplus", tf.nn.softplus), ("Tanh", tf.tanh)]:
        with tf.get_default_graph().gradient_override_map({op_type: "Guided"}):
            y = function(x)
        show(op_type, run(tf.gradients(y * [1.0, -1.0, 1.0], x)[0]))
    print([each.tolist() for each in run(list(math_grad._MulGrad((x * 2).op, x)))])
    show("hessian", run(gradients_impl._hessian_vector_product(tf.reduce_sum(x**3), [x], [x + 1])[0]))


def case_parts_of_cells_and_layers():
    from tensorflow.contrib.layers.python.layers import layers
    from tensorflow.python.ops import nn_ops, rnn_cell_impl

    print(rnn_cell_impl._WEIGHTS_VARIABLE_NAME, rnn_cell_impl._BIAS_VARIABLE_NAME, layers.DATA_FORMAT_NCHW)
    print(nn_ops._get_noise_shape(tf.zeros([2, 3]), [None, 1]))
    with tf.variable_scope("a", custom_getter=layers._build_variable_getter({"kernel": "weights"})):
        layers._add_variable_to_collections(tf.get_variable("kernel", [1]), {"weights": ["mine"]}, "weights")
    print(names(tf.model_variables()), names(tf.get_collection("mine")))
    raises("one row", lambda: tf.metrics.precision_at_top_k(tf.constant([1], tf.int64), tf.constant([1, 2])))
