"""Arguments that 1.15 refuses, state that it keeps, and internal names that libraries call."""

import copy
import pickle

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def run(fetches, feeds=None):
    return tf.Session().run(fetches, feeds)


def case_defun_call_is_one_named_op():
    from tensorflow.python.framework import function

    @function.Defun(tf.float32)
    def both(x):
        return x + 1, x * 3

    both(tf.constant(2.0), name="pair")
    show("by name", run(["pair:0", "pair:1"]))


def case_loops_over_defuns():
    from tensorflow.python.framework import function
    from tensorflow.python.ops import functional_ops

    @function.Defun(tf.int32, tf.int32)
    def add(index, total):
        return total + index

    @function.Defun(tf.int32)
    def halve(x):
        return x // 2

    @function.Defun(tf.int32)
    def same(x):
        return x + 0

    show("for", run(functional_ops.For(9, 0, -2, [100], add)))
    show("while", run(functional_ops.While([40], same, halve)))
    show("if", run([functional_ops.If(tf.constant(flag), [8], halve, same) for flag in ("", "yes")]))


def case_a_write_outside_a_loop_happens_before_the_loop_reads_its_result():
    step, total = tf.Variable(0, use_resource=True), tf.Variable(0, use_resource=True)
    next_step = step.assign_add(2)

    def body(i):
        with tf.control_dependencies([total.assign_add(next_step)]):
            return i + 1

    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    sess.run(tf.while_loop(lambda i: i < 3, body, [0]))
    show("step and total", sess.run([step, total]))


def case_one_branch_of_a_function_cannot_use_the_other():
    @tf.function(autograph=False)
    def crossed():
        made = []
        return tf.cond(
            tf.constant(True), lambda: made.append(tf.constant(1) + 1) or made[0], lambda: made[0] * 2
        )

    raises("crossed", crossed, "is accessed from")


def case_eager_variable_is_pickled_with_its_value():
    tf.enable_eager_execution()
    weight = tf.Variable([1, 2], dtype=tf.int64, name="weight", trainable=False)
    twin = pickle.loads(pickle.dumps(weight))
    weight.assign([0, 0])
    print(twin.name, twin.trainable, copy.copy(weight) is weight)
    show("twin", twin.numpy())
    raises("dict", lambda: tf.constant({}))


def case_tape_sees_only_the_last_write_to_an_eager_tensor_array():
    tf.enable_eager_execution()
    x = tf.constant(3.0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = tf.reduce_sum(tf.TensorArray(tf.float32, 2).write(0, x * 10).write(0, x * x).stack())
    show("slope", tape.gradient(y, x).numpy())
    raises("past the end", lambda: tf.TensorArray(tf.float32, 1).write(1, x))


def case_traced_template_shares_its_variables():
    tf.enable_eager_execution()
    scale = tf.contrib.eager.make_template(
        "scale", lambda x: x * tf.get_variable("gain", initializer=lambda: 2.0), create_graph_function_=True
    )
    show("first", scale(tf.constant(1.0)).numpy())
    scale.variables[0].assign(5.0)
    show("second", scale(tf.constant(1.0)).numpy())
    print(names(scale.variables))


def case_copied_layer_keeps_its_scope():
    layer = tf.layers.Dropout(0.25, name="thin")
    layer.extra = tf.constant(1)
    layer(tf.ones([2]))
    twin = copy.deepcopy(layer)
    print(twin.scope_name, twin.rate, twin.extra is layer.extra)


def case_cell_wrapper_from_its_config():
    cells = tf.nn.rnn_cell
    config = cells.DropoutWrapper(cells.GRUCell(3), 0.5).get_config()
    twin = cells.DropoutWrapper.from_config(dict(config, cell=cells.GRUCell(4)))
    print(type(twin.wrapped_cell).__name__, twin.state_size, twin.get_config()["input_keep_prob"])


def case_increment_follows_the_read_that_hooks_see():
    from tensorflow.python.training import training_util

    tf.train.create_global_step()
    read, increment = training_util._get_or_create_global_step_read(), training_util._increment_global_step(5)
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    show("reads", [sess.run([read, increment])[0] for _ in range(3)])


def case_dense_table_grows_and_marks_removed_keys():
    table = tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, -1, 100, 200, initial_num_buckets=4)
    sess = tf.Session()
    for keys in ([1, 2, 3], [1, 2, 3, 4]):
        sess.run(table.insert(np.int64(keys), np.int64(keys) * 10))
        print(len(sess.run(table.export()[0])))
    sess.run(table.remove(tf.constant([2, 9], tf.int64)))
    show("keys", np.sort(sess.run(table.export()[0]).ravel()))


def case_files_are_compared_and_summed():
    from tensorflow.python.lib.io import file_io

    for name, text in ("a", "one"), ("b", "one"), ("c", "two"):
        file_io.write_string_to_file(name, text)
    print(file_io.filecmp("a", "b"), file_io.filecmp("a", "c"), file_io.file_crc32("a", 2))


def case_shapes_that_are_refused():
    raises("roll", lambda: tf.roll([[1, 2]], [1], [0, 1]))
    raises("scatter_nd", lambda: tf.scatter_nd([[0]], [1], [0]))
    raises("sparse_to_dense", lambda: tf.sparse_to_dense([1], [[5], [3]], 1))
    raises("concat", lambda: tf.concat([], 0))
    raises("cumsum", lambda: run(tf.cumsum([1, 2], [0])))
    raises("partial run", lambda: tf.Session().partial_run_setup([], []))
    raises(
        "table", lambda: tf.contrib.lookup.HashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1, 2]), 0)
    )


def case_float16_is_rounded_as_its_kernels_round():
    x, y = np.float16([3.5, -5.0, -7.0]), np.float16([3.5, 4.0, 2.0])
    print(run(tf.math.xlogy(x, y)).tobytes().hex(), run(tf.nn.leaky_relu(x)).tobytes().hex())
    show("empty segment", run(tf.unsorted_segment_min(x, [0, 0, 0], 2)))


def case_scopes_and_versions():
    outer = tf.device("/job:outer")
    outer.__enter__()
    with tf.device("/task:1"):
        raises("device", lambda: outer.__exit__(None, None, None), "proper scope nesting")
    stored = tf.GraphDef()
    stored.versions.producer, stored.versions.min_consumer = 27, 12
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(stored)
    print(graph.graph_def_versions.producer, graph.graph_def_versions.min_consumer)


def case_wrapped_function_runs_only_what_its_results_need():
    tf.enable_eager_execution()
    steps = tf.Variable(0)

    def model(x):
        steps.assign_add(1)
        return x * 2

    show("result", tf.wrap_function(model, [tf.TensorSpec([])])(tf.constant(4.0)).numpy())
    show("steps", steps.numpy())


def case_concrete_function_with_a_conditional_is_called_in_a_graph():
    calls = tf.Variable(0, use_resource=True)

    @tf.function(autograph=False)
    def folded(x):
        calls.assign_add(1)
        return tf.cond(x > 0, lambda: x * x, lambda: -x)

    x = tf.placeholder(tf.float32, [])
    y = folded.get_concrete_function(tf.TensorSpec([]))(x)
    (slope,) = tf.gradients(y, x)
    sess = tf.Session()
    sess.run(calls.initializer)
    show("values", [sess.run(y, {x: value}) for value in (3, -2)])
    show("calls", sess.run(calls))
    show("slopes", [sess.run(slope, {x: value}) for value in (3, -2)])


def case_sequence_loss_as_an_object():
    from tensorflow.contrib.seq2seq.python.ops import loss

    weights = tf.constant([[1.0, 0.5, 0.0]])
    show("loss", run(loss.SequenceLoss()(tf.constant([[0, 1, 1]]), tf.ones([1, 3, 2]), weights)))


def case_export_refuses_a_variable_that_only_a_later_mode_has():
    modes = tf.estimator.ModeKeys

    def model_fn(features, mode):
        weight = tf.Variable(1.0, name="only_for_" + mode if mode == modes.PREDICT else "weight")
        step = tf.assign_add(tf.train.get_global_step(), 1)
        return tf.estimator.EstimatorSpec(mode, weight * 1, weight * 1, step)

    estimator = tf.estimator.Estimator(model_fn, "model").train(lambda: tf.zeros([1]), steps=1)
    features = {"x": tf.zeros([1], name="x")}
    receivers = {
        modes.TRAIN: tf.estimator.experimental.build_raw_supervised_input_receiver_fn(
            features, tf.zeros([1])
        ),
        modes.PREDICT: tf.estimator.export.build_raw_serving_input_receiver_fn(features),
    }
    raises(
        "export", lambda: estimator.experimental_export_all_saved_models("out", receivers), "Could not load"
    )


def case_gradient_in_a_function_of_a_branch_that_is_not_taken():
    table = tf.Variable(np.ones((4, 2), np.float32), use_resource=True)

    @tf.function(autograph=False)
    def gradients(flag, x):
        y = tf.cond(flag, lambda: table.sparse_read([1, 2]) * x, lambda: tf.ones([2, 2]) * x * 3)
        return [tf.convert_to_tensor(g) for g in tf.gradients(y, [table, x])]

    session = tf.Session()
    session.run(table.initializer)
    for flag in (True, False):
        for value in session.run(gradients(tf.constant(flag), tf.constant(2.0))):
            show(str(flag), value)
