"""Arguments of savers, exports and writers that change what is stored."""

import glob
import os

import tensorflow as tf
from probe import show
from tensorflow.python.eager import context
from tensorflow.python.framework import function
from tensorflow.python.tools import freeze_graph


def case_a_writers_meta_graph_has_the_collections():
    tf.Variable(1.0)
    tf.add_to_collection("size", 3)
    tf.summary.FileWriter("logs", tf.get_default_graph()).close()
    (stored,) = [e.meta_graph_def for e in tf.train.summary_iterator(glob.glob("logs/*")[0]) if e.meta_graph_def]
    meta_graph = tf.MetaGraphDef.FromString(stored)
    print(sorted(meta_graph.collection_def), [op.name for op in meta_graph.meta_info_def.stripped_op_list.op])


def case_a_writer_with_a_session():
    tf.summary.FileWriter("logs", session=tf.Session()).close()
    print([name.endswith(".v2") for name in os.listdir("logs")])


def case_a_stored_function_keeps_its_gradient():
    @function.Defun(tf.float32, tf.float32)
    def slope(x, grad):
        return grad * x * 7

    @function.Defun(tf.float32, grad_func=slope)
    def square(x):
        return x * x

    tf.identity(square(tf.placeholder(tf.float32, [], name="x")), name="y")
    stored = tf.get_default_graph().as_graph_def()
    with tf.Graph().as_default():
        x, y = tf.import_graph_def(stored, return_elements=["x:0", "y:0"])
        show("gradient", tf.Session().run(tf.gradients(y, x)[0], {x: 2.0}))


def case_an_export_scope_is_a_prefix_of_names():
    for scope in "a", "ab", "b":
        tf.Variable(1.0, name=scope + "/v")
    for scope in "a", "a/":
        stored = tf.train.export_meta_graph(export_scope=scope)
        with tf.Graph().as_default():
            tf.train.import_meta_graph(stored)
            print(scope, len(stored.graph_def.node), [variable.name for variable in tf.global_variables()])


def case_an_eager_saver_takes_its_options():
    with context.eager_mode():
        path = tf.train.Saver({"v": tf.Variable([1.0, 2.0])}, write_version=1).save(None, "./m")
        print(sorted(os.listdir(".")))
        row = tf.Variable([[0.0, 0.0]])
        tf.train.Saver({"v": row}, reshape=True).restore(None, path)
        show("row", row.numpy())


def case_freezing_runs_initializers_only_for_some_inputs():
    v = tf.Variable(1.0, name="v")
    y, _ = tf.identity(v, name="y"), tf.global_variables_initializer()
    session, saver = tf.Session(), tf.train.Saver()
    session.run(v.assign(7.0))
    saver.save(session, "./m")
    graph_def, meta_graph = session.graph.as_graph_def(), saver.export_meta_graph()
    tf.saved_model.simple_save(session, "model", {"y": y}, {"y": y})
    for label, given, saver_def, options in [
        ("graph", graph_def, None, {}),
        ("saver", graph_def, saver.saver_def, {}),
        ("meta graph", None, None, {"input_meta_graph_def": meta_graph}),
    ]:
        with tf.Graph().as_default():
            frozen = freeze_graph.freeze_graph_with_def_protos(
                given, saver_def, "./m", "y", "", "", "", True, "init", **options
            )
        show(label, tf.make_ndarray(frozen.node[0].attr["value"].tensor))
    with tf.Graph().as_default():
        frozen = freeze_graph.freeze_graph("", "", True, "", "y", "", "", "", True, "init", input_saved_model_dir="model")
    show("saved model", tf.make_ndarray(frozen.node[0].attr["value"].tensor))


def case_variables_made_after_a_restore_keep_their_initializers():
    session, stored = tf.Session(), tf.Variable(5.0)
    session.run(stored.initializer)
    path = tf.train.Checkpoint(v=stored).save("./m", session)
    checkpoint = tf.train.Checkpoint()
    status = checkpoint.restore(path)
    checkpoint.v = tf.Variable(0.0)
    session.run(checkpoint.v.initializer)
    show("initialized", session.run(checkpoint.v))
    status.run_restore_ops(session)
    show("restored", session.run(checkpoint.v))
