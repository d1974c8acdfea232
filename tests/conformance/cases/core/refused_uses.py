"""Uses of graphs that are refused, and rare ones beside them that work."""

import numpy as np
import tensorflow as tf
from probe import raises, show
from tensorflow.core.framework import tensor_pb2
from tensorflow.python.eager import context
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


def case_a_variant_constant_runs_only_if_it_decodes():
    def variant(type_name, metadata):
        value = {"type_name": type_name, "metadata": metadata}
        dtype = tf.variant.as_datatype_enum
        return tf.constant(tensor_pb2.TensorProto(dtype=dtype, tensor_shape={}, variant_val=[value]))

    seven = variant("int", b"\x07\0\0\0")
    print([b"value: 7" in text for text in run([tf.strings.format("{}", [x]) for x in (seven, tf.zeros_like(seven))])])
    for wrong in variant("unheard", b"\x07\0\0\0"), variant("int", b"\x07"):
        raises("refused", lambda: run(tf.Print(1, [wrong])), "Cannot parse tensor from proto")


def case_a_ragged_tensor_of_a_graph_has_no_list():
    rows = tf.ragged.constant([[1, 2], []])
    raises("refused", rows.to_list, "only supported in eager mode")
    print(tf.is_tensor(rows), run(rows).to_list())


def case_eager_and_graph_tensors_do_not_mix():
    with context.eager_mode():
        eager = tf.constant(1.0)
        with tf.Graph().as_default():
            raises("eager in a graph", lambda: tf.add(eager, eager), "Attempting to capture an EagerTensor")
            symbolic = tf.constant(2.0)
        raises("symbolic outside", lambda: tf.add(symbolic, symbolic), "Graph tensors")


def case_bfloat16_has_a_numpy_type():
    kind = tf.bfloat16.as_numpy_dtype
    values = np.array([1.234, 3], np.float32).astype(kind)
    print(tf.as_dtype(kind).name, values.itemsize, tf.constant(values).dtype.name)
    fed = tf.placeholder(tf.bfloat16, [2])
    with tf.Session() as session:
        show("fed", session.run(tf.cast(fed, tf.float32), {fed: values}))
        show("constant", session.run(tf.cast(tf.constant(values), tf.float32)))


def case_a_py_function_returns_no_variable():
    result = tf.py_function(lambda: tf.Variable(0.0), [], tf.float32)
    raises("refused", lambda: run(result), "Attempting to return a variable")


def case_an_estimator_keeps_its_methods():
    class Changed(tf.estimator.Estimator):
        def predict(self):
            pass

    class Insisting(tf.estimator.Estimator):
        predict = Changed.predict

        def _assert_members_are_not_overridden(self):
            pass

    class Extended(tf.estimator.Estimator):
        def predict_twice(self):
            pass

    for kind in Changed, Insisting, Extended:
        raises(kind.__name__, lambda: kind(lambda features: None, "model"), "cannot override members of Estimator")


def case_a_prediction_is_dense():
    sparse = tf.SparseTensor([[0]], [1.0], [2])
    raises("refused", lambda: tf.estimator.EstimatorSpec("infer", {"some": sparse}), "must be Tensor")
