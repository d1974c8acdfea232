"""What a function's second call shares with its first while a graph is built, and what stays inside it."""

import tensorflow as tf
from probe import names, show
from tensorflow.python.framework.function import Defun

defun = tf.contrib.eager.defun


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def called_twice(function):
    x = tf.ones([1, 2])
    first, second = function(x), function(2 * x)
    first, second = started().run([first, second])
    print(len(tf.global_variables()), abs(2 * first - second).max() < 1e-5)


def case_defun_makes_a_layer_s_weights_once():
    called_twice(defun(lambda x: tf.layers.dense(x, 3)))


def case_defun_makes_a_keras_layer_s_weights_once():
    called_twice(defun(lambda x: tf.keras.layers.Dense(3)(tf.keras.layers.Dense(3)(x))))


def case_defun_gets_a_variable_once():
    called_twice(defun(lambda x: x * tf.get_variable("gain", [2])))


def case_defun_constructs_a_variable_once():
    called_twice(defun(lambda x: x * tf.Variable(lambda: tf.random_normal([2]))))


def case_typed_function_makes_a_layer_s_weights_once():
    @Defun(tf.float32)
    def project(x):
        return tf.layers.dense(tf.reshape(x, [1, 2]), 3)

    called_twice(project)


def case_typed_function_gets_a_variable_once():
    @Defun()
    def scale(x):
        return x * tf.get_variable("gain", [2])

    called_twice(scale)


def case_other_arguments_make_other_weights():
    project = defun(lambda x, units: tf.layers.dense(x, units))
    x = tf.ones([1, 2])
    for units in (3, 4, 3):
        project(x, units)
    tf.layers.dense(x, 5)
    print(names(tf.global_variables()))


def case_second_call_in_another_scope():
    scale = defun(lambda x: x * tf.get_variable("gain", [2]))
    for name in ("one", "two"):
        with tf.variable_scope(name):
            scale(tf.ones([2]))
    print(names(tf.global_variables()))


def case_get_variable_under_init_scope_runs_once():
    @defun
    def scaled():
        with tf.init_scope():
            gain = tf.get_variable("gain", initializer=2.0, use_resource=True)
        return gain * 3

    first, second = scaled(), scaled()
    show("both", started().run([first, second]))


def case_function_in_another_graph_starts_afresh():
    project = defun(lambda x: tf.layers.dense(x, 3))
    for _ in range(2):
        with tf.Graph().as_default():
            called_twice(project)


def noting(x):
    tf.add_to_collection("notes", x)
    tf.summary.scalar("inner", tf.reduce_sum(x))
    y = x * tf.get_variable("gain", [])
    tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, y)
    return tf.losses.mean_squared_error(y, 2 * y)


def list_collections():
    keys = ["notes", "losses", "summaries", "update_ops", "variables", "trainable_variables"]
    print([len(tf.get_collection(key)) for key in keys])


def case_defun_keeps_its_collections():
    tf.add_to_collection("notes", 0)
    defun(noting)(tf.constant([1.0, 2.0]))
    list_collections()


def case_typed_function_keeps_its_collections():
    tf.add_to_collection("notes", 0)
    Defun(tf.float32)(noting)(tf.constant([1.0, 2.0]))
    list_collections()


def case_eager_function_keeps_its_collections():
    tf.enable_eager_execution()
    tf.add_to_collection("notes", 0)

    @tf.function
    def count(x):
        tf.add_to_collection("notes", 1)
        return tf.losses.mean_squared_error(x, x) + len(tf.get_collection("notes"))

    show("inside", count(tf.ones([2])).numpy())
    print(tf.get_collection("notes"), tf.losses.get_losses())


def case_regularizer_of_a_variable_made_in_a_function():
    defun(lambda x: x * tf.get_variable("gain", [], regularizer=tf.nn.l2_loss))(tf.ones([2]))
    print(len(tf.losses.get_regularization_losses()))


def case_global_step_made_in_a_function():
    defun(lambda: tf.train.get_or_create_global_step().assign_add(1))()
    print(names(tf.global_variables()), names(tf.get_collection("global_step")))


def case_table_made_in_a_function_is_initialized():
    @defun
    def look_up(words):
        with tf.init_scope():
            table = tf.contrib.lookup.index_table_from_tensor(["a", "b"])
        return table.lookup(words)

    ids = look_up(tf.constant(["b"]))
    sess = tf.Session()
    sess.run(tf.tables_initializer())
    show("ids", sess.run(ids))


def case_kept_layer_beside_a_new_one():
    kept = tf.keras.layers.Dense(2)
    called_twice(defun(lambda x: tf.keras.layers.Dense(2)(kept(x))))


def case_function_inside_a_function():
    inner = defun(lambda x: tf.layers.dense(x, 2))
    called_twice(defun(lambda x: tf.layers.dense(inner(inner(x)), 2)))


def case_code_that_makes_the_variables_does_not_run():
    made = []

    @tf.function
    def count():
        if not made:
            made.append(tf.Variable(0.0))
            return made[0].assign_add(100.0)
        return made[0].assign_add(1.0)

    total, sess = count(), started()
    print(sess.run(total), sess.run(total))


def case_names_are_shared_inside_an_eager_function():
    @defun
    def twice(x):
        with tf.variable_scope("net", reuse=tf.AUTO_REUSE):
            return tf.layers.dense(x, 1, name="head") - tf.layers.dense(x, 1, name="head")

    tf.enable_eager_execution()
    show("difference", twice(tf.ones([1, 2])).numpy())


def case_a_template_inside_a_function_that_is_called_twice():
    template = tf.make_template("t", lambda x: x * tf.get_variable("w", initializer=2.0), create_scope_now_=True)
    function = tf.contrib.eager.defun(lambda x: template(x))
    results = [function(tf.ones([size])) for size in (1, 1, 2)]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        print([result.tolist() for result in session.run(results)], [v.name for v in tf.global_variables()])
