"""What programs import from tensorflow.python, and the private methods that they call."""

import numpy as np
import tensorflow as tf
from probe import names, raises, show
from tensorflow.python.eager import context
from tensorflow.python.framework import constant_op, ops, sparse_tensor, tensor_util
from tensorflow.python.layers import utils
from tensorflow.python.lib.io import file_io
from tensorflow.python.ops import (
    array_ops,
    control_flow_util,
    init_ops,
    math_ops,
    nn_ops,
    resource_variable_ops,
    rnn,
    rnn_cell_impl,
)
from tensorflow.python.training import optimizer


def case_private_methods():
    graph = tf.get_default_graph()
    x = tf.placeholder(tf.float32, [None, 2])
    y, wait = tf.matmul(x, tf.eye(2)), tf.no_op()
    y.op._add_control_input(wait)
    print(graph._last_id, names(wait._control_outputs), y._rank(), y._shape_tuple(), names(y.op._outputs))
    y.op._remove_all_control_inputs()
    y.op._set_attr("_mark", tf.AttrValue(i=3))
    print(y.op.control_inputs, y.op.get_attr("_mark"), y.op._input_types, y.op._get_control_flow_context())
    y.op._clear_attr("_mark")
    raises("cleared", lambda: y.op.get_attr("_mark"))
    with tf.name_scope("outer"):
        print(graph._name_stack, ops.get_name_scope())
        graph._name_stack = "other"
        print(tf.constant(1).name, sorted(graph._nodes_by_name)[:2])


def case_framework_helpers():
    x, v = tf.constant([1.0, 2.0]), tf.Variable(1.0, use_resource=True)
    print(
        [ops.is_dense_tensor_like(each) for each in (x, v, 1)],
        constant_op.is_constant(x),
        constant_op.is_constant(-x),
    )
    print(
        sparse_tensor.is_sparse(x),
        resource_variable_ops.is_resource_variable(v),
        ops.name_from_scope_name("a/"),
    )
    print(
        ops.inside_function(),
        ops.executing_eagerly_outside_functions(),
        sorted(ops.get_all_collection_keys()),
    )
    print(tensor_util.shape_tensor([]), optimizer._var_key(v)[1], ops.get_gradient_function(x.op))
    raises("integers", lambda: init_ops._assert_float_dtype(tf.int32))
    with context.eager_mode():
        print((tf.constant(2) + 1).numpy())
        with context.graph_mode():
            print(tf.executing_eagerly())
    tf.while_loop(lambda i: i < 2, lambda i: print(control_flow_util.IsInWhileLoop((i + 1).op)) or i + 1, [0])
    with tf.Session() as session:
        show("gradient", session.run(ops.get_gradient_function((-x).op)((-x).op, x)))


def case_generated_builders_and_versions():
    v = tf.Variable([1.0, 2.0], use_resource=True)
    with tf.Session() as session:
        session.run(v.initializer)
        session.run(resource_variable_ops.resource_scatter_add(v.handle, [1], [5.0]))
        show("scattered", session.run(v))
        show("mat_mul", session.run(math_ops.mat_mul([[1.0, 2.0]], [[3.0], [4.0]])))
        show("sum", session.run(math_ops.reduce_sum_v1([[1, 2]], reduction_indices=1)))
        show("pad", session.run(array_ops.pad_v2([1], [[1, 1]], "CONSTANT", 7)))
        show("top", session.run(nn_ops.in_top_k_v2([1], [[0.1, 0.9]], 1)))
        show("dropout", session.run(nn_ops.dropout_v2(tf.ones([6]), 0.25, seed=1)))
        show(
            "merged",
            session.run(
                optimizer._deduplicate_indexed_slices(tf.constant([1.0, 2.0, 3.0]), tf.constant([4, 1, 4]))
            )[0],
        )
        show("shape", session.run(rnn_cell_impl._concat(tf.constant(3), tf.TensorShape([4, 5]))))
        show("reversed", session.run(rnn._reverse_seq([tf.ones([1, 1]), tf.zeros([1, 1])], None)))
    print(
        rnn_cell_impl._concat(tf.placeholder(tf.int32, []), 4, static=True), rnn._infer_state_dtype(None, v)
    )


def case_layer_utilities():
    for padding in ("same", "valid", "full"):
        print(
            [
                utils.conv_output_length(n, 3, padding, s, d)
                for n in (None, 7, 8)
                for s in (1, 2)
                for d in (1, 2)
            ]
        )
        print(
            [utils.deconv_output_length(n, k, padding, s) for n in (None, 7) for s in (1, 3) for k in (2, 4)]
        )
    print([utils.convert_data_format(f, n) for f in ("channels_first", "channels_last") for n in (3, 4, 5)])
    print(utils.normalize_tuple(2, 3, "size"), utils.normalize_padding("SAME"))


def case_files_and_checkpoints():
    from tensorflow.python.tools import inspect_checkpoint

    file_io.recursive_create_dir("a/b")
    with file_io.FileIO("a/b/c", "w") as file:
        file.write("text")
    file_io.copy(oldpath="a/b/c", newpath="a/b/d")
    file_io.delete_file("a/b/c")
    print(file_io.file_exists("a/b/c"), file_io.is_directory("a"), file_io.get_matching_files("a/b/*"))
    tf.Variable(np.arange(6).reshape(2, 3), name="w"), tf.Variable(1.5, name="b")
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        path = tf.train.Saver().save(session, "./model")
    inspect_checkpoint.print_tensors_in_checkpoint_file(path, "", True)
    inspect_checkpoint.print_tensors_in_checkpoint_file(path, "w", False)
    inspect_checkpoint.print_tensors_in_checkpoint_file(path, "", False, True, "b")
