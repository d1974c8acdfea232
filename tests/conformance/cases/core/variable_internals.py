"""Programs that reach behind get_variable: patches, the private collections, and templates as objects."""

from unittest import mock

import tensorflow as tf
from probe import names, raises, show
from tensorflow.python.ops import variable_scope

STORE, SCOPES = ("__variable_store",), ("__varscope",)


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def use_every_maker():
    x = tf.ones([1, 2])
    tf.get_variable("plain", [1])
    tf.get_local_variable("local", [1])
    y = tf.layers.dense(x, 2)
    tf.contrib.layers.fully_connected(x, 2)
    tf.contrib.framework.model_variable("model", [1])
    tf.nn.rnn_cell.BasicRNNCell(2)(x, x)
    tf.contrib.rnn.UGRNNCell(2)(x, x)
    tf.keras.layers.Dense(2, name="keras")(x)
    tf.train.MomentumOptimizer(0.1, 0.9).minimize(y, tf.train.create_global_step())


def case_patched_module_function_reaches_the_library():
    original, asked = variable_scope.get_variable, []

    def noting(name, *args, **kwargs):
        asked.append(name)
        return original(name, *args, **kwargs)

    with mock.patch.object(variable_scope, "get_variable", noting):
        use_every_maker()
    tf.layers.dense(tf.ones([1, 2]), 2)
    print(asked)


def case_patched_scope_method_reaches_everything():
    original, asked = tf.VariableScope.get_variable, []

    def noting(self, var_store, name, **kwargs):
        asked.append(name)
        return original(self, var_store, name, **kwargs)

    tf.VariableScope.get_variable = noting
    use_every_maker()
    print(asked)


def case_patched_get_variable_changes_a_layer():
    original = variable_scope.get_variable
    variable_scope.get_variable = lambda *args, **kwargs: 3 * original(*args, **kwargs)
    y = tf.layers.dense(tf.ones([1, 2]), 1, kernel_initializer=tf.ones_initializer())
    show("tripled", started().run(y))


def case_patched_gradients_reach_optimizers():
    from tensorflow.python.ops import gradients

    gradients.__dict__["gradients"] = lambda *args, **kwargs: [
        tf.sign(grad) for grad in tf.gradients(*args, **kwargs)
    ]
    weight = tf.Variable([3.0, -2.0])
    step = tf.train.GradientDescentOptimizer(0.5).minimize(tf.reduce_sum(weight**2))
    sess = started()
    sess.run(step)
    show("weight", sess.run(weight))


def case_store_and_scope_are_in_private_collections():
    with tf.variable_scope("net") as scope:
        tf.get_variable("w", [1])
        (store,), (scopes,) = tf.get_collection(STORE), tf.get_collection(SCOPES)
        print(list(store._vars), scopes.current_scope is scope)
    graph = tf.get_default_graph()
    print(sorted(map(str, graph.collections)), sorted(graph.get_all_collection_keys()))
    print(sorted(tf.train.export_meta_graph().collection_def))


def case_clearing_the_store_forgets_names():
    first = tf.get_variable("w", [1])
    tf.get_default_graph().clear_collection(STORE)
    with tf.variable_scope("", reuse=tf.AUTO_REUSE):
        print(names([first, tf.get_variable("w", [1]), tf.get_variable("w", [1])]))


def case_clearing_every_collection_resets_reuse_and_default_names():
    x = tf.ones([1, 2])
    tf.layers.dense(x, 1)
    tf.get_variable_scope().reuse_variables()
    graph = tf.get_default_graph()
    for key in graph.collections:
        del graph.get_collection_ref(key)[:]
    tf.layers.dense(x, 1)
    print(tf.get_variable_scope().reuse, names(tf.global_variables()), list(tf.get_collection(STORE)[0]._vars))


def case_variable_put_into_the_store_is_shared():
    tf.get_variable("other", [1])
    mine = tf.Variable([4.0], name="mine")
    tf.get_collection(STORE)[0]._vars["w"] = mine
    with tf.variable_scope("", reuse=tf.AUTO_REUSE):
        print(tf.get_variable("w", [1]) is mine)


def nested_template():
    def inner():
        return tf.get_variable("v", [], initializer=tf.ones_initializer(), use_resource=True)

    def outer():
        with tf.variable_scope("block"):
            w = tf.get_variable("w", [], initializer=tf.ones_initializer(), use_resource=True)
        return [w, tf.make_template("first", inner)(), tf.make_template("second", inner)()]

    return tf.make_template("outer", outer)


def case_template_is_saved_with_its_owner():
    owner = tf.Module()
    owner.template = nested_template()
    weights = owner.template()
    sess = started()
    sess.run([weight.assign(5.0 + index) for index, weight in enumerate(weights)])
    path = tf.train.Checkpoint(owner=owner).save("./ckpt", sess)
    print(*(key for key, _ in tf.train.list_variables(path)), sep="\n")
    other = tf.Module()
    other.template = nested_template()
    status = tf.train.Checkpoint(owner=other).restore(path)
    weights = other.template()
    status.assert_consumed().run_restore_ops(sess)
    show("restored", sess.run(weights))


def case_eager_template_is_restored_as_it_is_first_called():
    tf.enable_eager_execution()
    template = nested_template()
    for index, weight in enumerate(template()):
        weight.assign(5.0 + index)
    path = tf.train.Checkpoint(template=template).save("./ckpt")
    other = nested_template()
    tf.train.Checkpoint(template=other).restore(path)
    show("restored", [weight.numpy() for weight in other()])
    show("again", [weight.numpy() for weight in other()])
    print(len(other.variables))


def case_template_is_among_its_layer_s_weights():
    class Scaled(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.scale = tf.make_template("scale", lambda x: x * tf.get_variable("gain", []))

        def call(self, x):
            return self.scale(x)

    model = Scaled()
    model(tf.ones([1, 2]))
    print(names(model.trainable_weights))


def case_eager_template_refuses_late_variables():
    tf.enable_eager_execution()
    by_name = tf.make_template("by_name", lambda name: tf.get_variable(name, [1]))
    by_name("first")
    raises("get_variable", lambda: by_name("second"))


def case_eager_store_fills_collections():
    tf.enable_eager_execution()
    tf.get_variable("unkept", [2])
    with tf.contrib.eager.EagerVariableStore().as_default():
        tf.get_variable("trained", [2])
        tf.get_variable("frozen", [2], trainable=False)
        tf.get_variable("tagged", [2], collections=["mine"])
    for key in (tf.GraphKeys.GLOBAL_VARIABLES, tf.GraphKeys.TRAINABLE_VARIABLES, "mine"):
        print(key, names(tf.get_collection(key)))


def case_eager_reuse_needs_a_store():
    tf.enable_eager_execution()
    x = tf.ones([1, 2])
    with tf.variable_scope("net"):
        first = tf.get_variable("w", [2])
    with tf.variable_scope("net", reuse=True):
        raises("scope", lambda: print(tf.get_variable("w", [2]) is first))
    raises("layer", lambda: tf.layers.dense(x, 1, name="dense", reuse=True))


def case_module_lists_a_layer_s_kernel_before_its_bias():
    model = tf.Module()
    model.head = tf.keras.layers.Dense(2, name="head")
    model.norm = tf.keras.layers.BatchNormalization(name="norm")
    model.norm(model.head(tf.ones([1, 3])))
    print(names(model.variables), names(model.trainable_variables))


def case_module_lists_the_weights_of_its_models():
    keras, module = tf.keras, tf.Module()
    x = keras.layers.Input([1])
    module.wired = keras.Model(x, keras.layers.Dense(1, name="b")(keras.layers.Dense(1, name="a")(x)))
    module.chain = keras.Sequential([keras.layers.Dense(1, name=f"d{i}", use_bias=False) for i in range(11)])
    module.chain(x)
    print(names(module.trainable_variables))
