"""Uses of graphs that are refused, and rare ones beside them that work."""

import tensorflow as tf
from probe import raises
from tensorflow.core.framework import tensor_pb2
from tensorflow.python.framework import function
from tensorflow.python.ops import functional_ops, gen_state_ops


def run(fetches):
    with tf.Session() as session:
        return session.run(fetches)


def case_inputs_of_an_op_cannot_be_changed():
    x, y = tf.constant(1), tf.constant(2)
    inputs = (x + y).op.inputs
    raises("refused", lambda: inputs.append(x))
    raises("refused", lambda: inputs.pop())

    def replace():
        inputs[0] = y

    raises("refused", replace)
    print([each.name for each in inputs], [each.name for each in inputs[1:] + [x]])


def case_eager_device_blocks_are_left_in_order():
    tf.enable_eager_execution()
    outer = tf.device("/cpu:0")
    outer.__enter__()
    with tf.device(None):
        raises("refused", lambda: outer.__exit__(None, None, None))
    print((tf.constant(1) + 1).numpy())


def case_concat_of_a_number_and_one_tensor():
    raises("refused", lambda: tf.concat(1, tf.zeros([2])))
    raises("number", lambda: tf.concat(1, 4.2))


def case_pooling_over_the_batch_is_refused_before_anything_runs():
    pooled = tf.nn.avg_pool(tf.placeholder(tf.float32), [1, 1, 1, 1], [2, 1, 1, 1], "SAME")
    raises("refused", lambda: run(pooled))


def case_names_of_temporary_variables():
    def temporary(name):
        return tf.assign(gen_state_ops.temporary_variable([], tf.float32, var_name=name), 1.0)

    raises("refused", lambda: run(temporary("same") + temporary("same")))
    first = gen_state_ops.destroy_temporary_variable(temporary("again"), "again")
    with tf.control_dependencies([first]):
        print(run(first + temporary("again")))


def case_a_constant_of_another_dtype_than_its_value():
    value = tf.AttrValue(tensor=tf.make_tensor_proto(1.5))
    attrs = {"value": value, "dtype": tf.AttrValue(type=tf.int32.as_datatype_enum)}
    op = tf.get_default_graph().create_op("Const", [], [tf.int32], attrs=attrs)
    raises("refused", lambda: run(op.outputs[0]))


def case_a_constant_from_a_tensor_proto():
    constant = tf.constant(tf.make_tensor_proto([1, 2], tf.int64, [3]))
    print(constant.dtype, run(constant))


def case_a_variant_constant_is_kept():
    stored = tensor_pb2.TensorProto(
        dtype=tf.variant.as_datatype_enum,
        tensor_shape={},
        variant_val=[{"type_name": "int", "metadata": b"\x07\0\0\0"}],
    )
    tf.identity(tf.zeros_like(tf.constant(stored, name="stored")), "result")
    graph_def = tf.get_default_graph().as_graph_def()
    constant, result = tf.import_graph_def(graph_def, return_elements=["stored", "result"])
    print(constant.get_attr("value") == stored, run(result))


def case_a_for_loop_is_fetched_by_name():
    @function.Defun(tf.int32, tf.int32)
    def total(index, so_far):
        return so_far + index

    for as_while in False, True:
        (result,) = functional_ops.For(0, 4, 1, [0], total, name="Sum", rewrite_with_while=as_while)
        print(run(result))
    print(run("Sum:0"))
