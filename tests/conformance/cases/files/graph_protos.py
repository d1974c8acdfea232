"""The corners of importing, exporting and editing stored graphs."""

import os
from pathlib import Path

import tensorflow as tf
from google.protobuf import text_format
from probe import data, names, raises, show

SUM = """
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape {} } } }
node { name: "y" op: "Add" input: "x" input: "x:0" attr { key: "T" value { type: DT_FLOAT } } }
"""


def parsed(text):
    return text_format.Parse(text, tf.GraphDef())


def listing(graph_def):
    for node in graph_def.node:
        print(" ", node.name, node.op, list(node.input))


def op_names():
    return [op.name for op in tf.get_default_graph().get_operations()]


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def reimported(**options):
    meta_graph = tf.train.export_meta_graph()
    tf.reset_default_graph()
    tf.train.import_meta_graph(meta_graph, **options)
    return tf.get_default_graph().get_tensor_by_name


def case_names_stay_unique():
    for name in ["", "", None, None, "x", "scope/"]:
        tf.import_graph_def(parsed(SUM), name=name)
    with tf.name_scope("outer"):
        tf.import_graph_def(parsed(SUM))
        tf.import_graph_def(parsed(SUM), name="")
    tf.constant(1, name="y")
    print(op_names())


def case_empty_placeholder_shape_depends_on_the_version():
    for versions in ["", "versions { producer: 21 }", "versions { producer: 22 }"]:
        with tf.Graph().as_default():
            print(tf.import_graph_def(parsed(SUM + versions), return_elements=["y:0"])[0].shape)
    raises("too new", lambda: tf.import_graph_def(parsed(SUM + "versions { min_consumer: 999 }")), "min consumer")
    print(tf.get_default_graph().graph_def_versions.producer)


def case_malformed_graphs_add_nothing():
    for label, old, new in [
        ("missing input", 'input: "x:0"', 'input: "z"'),
        ("missing output", "x:0", "x:1"),
        ("cycle", "x:0", "y"),
        ("too few inputs", 'input: "x:0"', ""),
        ("control first", 'input: "x" ', 'input: "^x" input: "x" '),
        ("same name", '"y"', '"x"'),
        ("bad name", '"y"', '"y z"'),
        ("missing attr", 'attr { key: "T" value { type: DT_FLOAT } }', ""),
        ("unknown attr", 'op: "Add"', 'op: "Add" attr { key: "fast" value { b: true } }'),
        ("attr of another kind", 'key: "T" value { type: DT_FLOAT }', 'key: "T" value { i: 1 }'),
        ("type not allowed", "DT_FLOAT", "DT_BOOL"),
        ("stale shape", 'op: "Add"', 'op: "Add" attr { key: "_output_shapes" value { list { shape { dim { size: 3 } } } } }'),
    ]:
        raises(label, lambda: tf.import_graph_def(parsed(SUM.replace(old, new) + "versions { producer: 27 }")))
    raises("no message", lambda: tf.import_graph_def("graph.pb"))
    raises("list as map", lambda: tf.import_graph_def(parsed(SUM), [1]))
    raises("number as name", lambda: tf.import_graph_def(parsed(SUM), return_elements=[1]))
    raises("missing op", lambda: tf.import_graph_def(parsed(SUM), return_elements=["z"]), "z")
    print(op_names())


def case_input_map_takes_values_variables_and_controls():
    variable = tf.Variable(3.0)
    results = [tf.import_graph_def(parsed(SUM), {"x": value}, ["y:0", "x:0"]) for value in (2.0, variable)]
    print(results)
    show("values", started().run(results))
    raises("value without a scope", lambda: tf.import_graph_def(parsed(SUM), {"x": 2.0}, name=""))
    waiting = parsed(SUM + 'node { name: "z" op: "NoOp" input: "^y" }')
    op, = tf.import_graph_def(waiting, {"^y": variable.value()}, ["z"])
    print(names(op.control_inputs))


def case_import_takes_on_open_blocks():
    first = tf.no_op("first")
    with tf.device("/cpu:0"), tf.control_dependencies([first]):
        x, y = tf.import_graph_def(parsed(SUM), return_elements=["x", "y"])
    print(x.device, y.device, names(x.control_inputs))
    doubled = tf.map_fn(lambda x: tf.import_graph_def(parsed(SUM), {"x": x}, ["y:0"])[0], data(3))
    show("in a loop", tf.Session().run(doubled))


def case_gradients_through_imported_nests():
    x = tf.placeholder(tf.float32, [], "x")

    def outer(i, total):
        inner = tf.while_loop(lambda j, p: j < i, lambda j, p: (j + 1, p * x), [0, total])[1]
        return i + 1, tf.cond(tf.equal(i % 2, 0), lambda: tf.sin(inner) * x, lambda: inner + x)

    tf.identity(tf.cond(x > 0, lambda: tf.while_loop(lambda i, t: i < 4, outer, [0, x])[1], lambda: x * x), "y")
    tf.identity(tf.while_loop(lambda p: p < 9, lambda p: p * x, [x], back_prop=False, maximum_iterations=3), "z")
    tensor = reimported(import_scope="again")
    print([len(tf.get_collection(key)) for key in ("cond_context", "while_context")])
    print(tf.gradients(tensor("again/z:0"), tensor("again/x:0")))
    tensor = reimported()
    slope, = tf.gradients(tensor("again/y:0"), tensor("again/x:0"))
    for value in (0.7, -2.0):
        show("slope", tf.Session().run(slope, {"again/x:0": value}))


def case_collections_of_every_kind():
    weight = tf.get_variable("w", [4, 2], partitioner=tf.fixed_size_partitioner(2))
    resource = tf.get_variable("r", [], use_resource=True, trainable=False)
    tf.train.get_or_create_global_step()
    for key, value in [("text", "é"), ("ints", 3), ("floats", 0.5), ("mine", resource), ("ops", tf.no_op())]:
        tf.add_to_collection(key, value)
    tf.add_to_collection("objects", object())
    tf.add_to_collection("savers", tf.train.Saver())
    meta_graph = tf.train.export_meta_graph()
    print(sorted((key, value.WhichOneof("kind")) for key, value in meta_graph.collection_def.items()))
    print(sorted(tf.train.export_meta_graph(collection_list=["ints"]).collection_def), len(list(weight)))
    reimported(import_scope="s")
    for key in ["text", "ints", "floats", "mine", "ops", "variables", "global_step"]:
        print(key, tf.get_collection(key))
    print(tf.get_collection("savers")[0].saver_def.restore_op_name, tf.global_variables()[1]._save_slice_info.spec)
    print(tf.trainable_variables()[0] is tf.global_variables()[0])


def case_export_scope_has_unbound_inputs():
    x = tf.constant([1.0, 2.0], name="x")
    with tf.name_scope("layer"):
        tf.add_to_collection("out", tf.multiply(x, tf.Variable([3.0, 4.0], name="w"), "y"))
    tf.Variable(0.0, name="other")
    meta_graph = tf.train.export_meta_graph("part.meta", export_scope="layer", as_text=True)
    listing(meta_graph.graph_def)
    print(list(meta_graph.collection_def["unbound_inputs"].bytes_list.value))
    tf.reset_default_graph()
    raises("unbound", lambda: tf.train.import_meta_graph("part.meta"), "unbound")
    tf.train.import_meta_graph("part.meta", import_scope="new", input_map={"$unbound_inputs_x": tf.ones([2])})
    print(tf.global_variables())
    show("y", started().run(tf.get_collection("out")))


def case_export_options():
    with tf.device("/gpu:3"):
        tf.matmul(tf.Variable([[1.0]], name="w"), [[2.0]], name="y")
    savers = [tf.train.Saver(), tf.train.Saver()]
    plain = tf.train.export_meta_graph()
    print(plain.HasField("saver_def"), plain.meta_info_def.tensorflow_version)
    print([op.name for op in plain.meta_info_def.stripped_op_list.op])
    lean = savers[1].export_meta_graph(clear_devices=True, clear_extraneous_savers=True, strip_default_attrs=True)
    for meta_graph in plain, lean:
        nodes = {node.name: node for node in meta_graph.graph_def.node}
        print(repr(nodes["y"].device), sorted(nodes["y"].attr), sorted({name.split("/")[0] for name in nodes}))
    tf.reset_default_graph()
    print(type(tf.train.import_meta_graph(plain, clear_devices=True)).__name__, repr(tf.global_variables()[0].device))
    tf.reset_default_graph()
    print(tf.train.import_meta_graph(tf.train.export_meta_graph()))


def case_freezing_resource_variables():
    ids = tf.placeholder(tf.int32, [None], "ids")
    table = tf.get_variable("table", initializer=data(4, 2), use_resource=True)
    scale = tf.get_variable("scale", initializer=2.0, use_resource=True)
    tf.identity(tf.gather(table, ids) * scale + tf.get_variable("kept", initializer=1.0), "y")
    sess = started()
    freeze = tf.graph_util.convert_variables_to_constants
    frozen = freeze(sess, sess.graph_def, ["y"])
    print([(node.name, node.op) for node in frozen.node], frozen.versions.producer)
    for options in [{"variable_names_blacklist": ["kept"]}, {"variable_names_whitelist": ["kept"]}]:
        print([node.name for node in freeze(sess, sess.graph_def, ["y"], **options).node if "Var" == node.op[:3]])
    with tf.Graph().as_default():
        show("y", tf.Session().run(tf.import_graph_def(frozen, {"ids": [3, 0]}, ["y:0"])))


def case_graph_util_edits():
    x = tf.placeholder(tf.float32, [2], "x")
    kept = tf.identity(tf.identity(tf.split(x, 2)[1], "a"), "kept")
    with tf.control_dependencies([tf.check_numerics(x, "x", "check"), tf.identity(x, "awaited")]):
        tf.negative(tf.identity(kept, "waits"), "y")
    graph = tf.get_default_graph()
    listing(tf.graph_util.remove_training_nodes(graph.as_graph_def(), ["kept"]))
    raises("one name", lambda: tf.graph_util.extract_sub_graph(graph.as_graph_def(), "y"))
    raises("a graph", lambda: tf.graph_util.extract_sub_graph(graph, ["y"]))
    print(tf.graph_util.tensor_shape_from_node_def_name(graph, "x"))
    tf.cast(tf.Variable(1).assign_add(1), tf.float32)
    for pin in (False, True):
        print([op.name for op in graph.get_operations() if tf.graph_util.must_run_on_cpu(op, pin)])


def case_saved_model_with_assets_and_main_op():
    for folder in "ab":
        os.mkdir(folder)
        Path(folder, "words.txt").write_text("from " + folder)
    paths = [tf.constant(folder + "/words.txt") for folder in "aba"]
    words = tf.Variable(["", "", ""], name="words", collections=["local_variables"])
    main = tf.assign(words, [tf.read_file(path) for path in paths]).op
    builder = tf.saved_model.Builder("export")
    raises("no variables yet", lambda: builder.add_meta_graph(["a"]))
    builder.add_meta_graph_and_variables(tf.Session(), ["serve"], assets_collection=paths, main_op=main)
    raises("twice", lambda: builder.add_meta_graph_and_variables(tf.Session(), ["b"]))
    builder.save(as_text=True)
    raises("taken", lambda: tf.saved_model.Builder("export"))
    os.rename("export", "moved")
    print(sorted(os.listdir("moved")), sorted(os.listdir("moved/assets")), tf.saved_model.contains_saved_model("moved"))
    with tf.Session(graph=tf.Graph()) as sess:
        print(sorted(tf.saved_model.load(sess, ["serve"], "moved").collection_def))
        show("words", sess.run("words:0"))


def case_simple_save_and_signatures():
    examples, sparse = tf.placeholder(tf.string, [None], "examples"), tf.sparse_placeholder(tf.float32, name="s")
    scores = tf.multiply(tf.Variable([1.0, 2.0]), tf.reduce_sum(sparse.values), "scores")
    saved_model = tf.saved_model
    saved_model.simple_save(started(), "export", {"s": sparse}, {"scores": scores})
    print(sorted(os.listdir("export/variables")))
    for signature in [
        saved_model.classification_signature_def(examples, examples, scores),
        saved_model.classification_signature_def(examples, None, scores),
        saved_model.regression_signature_def(examples, scores),
        saved_model.predict_signature_def({"a": scores}, {"b": examples}),
        saved_model.build_signature_def(method_name="other"),
    ]:
        print(signature.method_name, sorted(signature.inputs), sorted(signature.outputs), saved_model.is_valid_signature(signature))
    raises("numbers as examples", lambda: saved_model.regression_signature_def(scores, scores))
    raises("no outputs", lambda: saved_model.classification_signature_def(examples, None, None))
    raises("no inputs", lambda: saved_model.predict_signature_def({}, {"b": scores}))
    with tf.Session(graph=tf.Graph()) as sess:
        signature = saved_model.load(sess, ["serve"], "export", import_scope="m").signature_def["serving_default"]
        print(signature.outputs["scores"])
        given, result = [
            saved_model.get_tensor_from_tensor_info(info, import_scope="m")
            for info in (signature.inputs["s"], signature.outputs["scores"])
        ]
        show("scores", sess.run(result, {given.values: [1.0, 2.0]}))
