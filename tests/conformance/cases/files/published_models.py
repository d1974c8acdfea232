"""What owners of old models do to load and run them."""

import os

import tensorflow as tf
from probe import data, names, raises, show

TOLERANCE = 1e-3


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def fixed(*shape, seed=0):
    return tf.constant_initializer(data(*shape, seed=seed))


def small_network():
    x = tf.placeholder(tf.float32, [None, 6, 6, 2], "image")
    y = tf.layers.conv2d(x, 3, 3, use_bias=False, kernel_initializer=fixed(3, 3, 2, 3))
    y = tf.layers.batch_normalization(
        y, moving_mean_initializer=fixed(3, seed=1), gamma_initializer=fixed(3, seed=2)
    )
    y = tf.reshape(tf.nn.max_pool(tf.nn.relu(y), [1, 2, 2, 1], [1, 2, 2, 1], "VALID"), [-1, 12])
    return x, tf.identity(tf.layers.dense(y, 2, kernel_initializer=fixed(12, 2, seed=3)), "scores")


def add_node(graph_def, name, op, inputs, **attrs):
    """Append a float32 node as a conversion tool would write it."""
    node = graph_def.node.add(name=name, op=op, input=inputs)
    node.attr["T"].type = tf.float32.as_datatype_enum
    for key, value in attrs.items():
        if isinstance(value, list):
            node.attr[key].list.i.extend(value)
        else:
            setattr(node.attr[key], {bool: "b", float: "f", bytes: "s"}[type(value)], value)


def graph_of_constants(**values):
    with tf.Graph().as_default() as graph:
        for name, value in values.items():
            tf.constant(value, name=name)
    return graph.as_graph_def()


def case_graph_with_fused_resize_and_convolution():
    graph_def = graph_of_constants(
        x=data(1, 3, 4, 2), w=data(3, 3, 2, 2, seed=1), size=[5, 6], pads=[[0, 0], [1, 1], [1, 1], [0, 0]]
    )
    common = dict(mode=b"REFLECT", strides=[1, 1, 1, 1], padding=b"VALID")
    inputs = ["x", "size", "pads", "w"]
    add_node(graph_def, "resized", "FusedResizeAndPadConv2D", inputs, resize_align_corners=False, **common)
    add_node(graph_def, "padded", "FusedPadConv2D", ["x", "pads", "w"], **common)
    tf.import_graph_def(graph_def, name="")
    for name in ("resized:0", "padded:0"):
        show(name, tf.Session().run(name))


def eight_bits(value):
    value = tf.constant(value)
    return tf.raw_ops.QuantizeV2(
        input=value,
        min_range=tf.reduce_min(value),
        max_range=tf.reduce_max(value),
        T=tf.quint8,
        mode="MIN_FIRST",
    )


def narrowed(wide):
    ranged = dict(input=wide[0], input_min=wide[1], input_max=wide[2])
    low, high = tf.raw_ops.RequantizationRange(**ranged)
    return tf.raw_ops.Requantize(requested_output_min=low, requested_output_max=high, out_type=tf.quint8, **ranged)


def show_floats(label, quantized):
    value, low, high = quantized
    show(label, tf.Session().run(tf.dequantize(value, low, high, mode="MIN_FIRST")))


def case_eight_bit_convolution():
    (x, x_low, x_high), (w, w_low, w_high) = eight_bits(data(1, 4, 4, 2)), eight_bits(data(3, 3, 2, 2, seed=1))
    y = narrowed(tf.nn.quantized_conv2d(x, w, x_low, x_high, w_low, w_high, [1, 1, 1, 1], "VALID"))
    show_floats("convolved", y)
    show_floats("rectified", tf.raw_ops.QuantizedRelu(features=y[0], min_features=y[1], max_features=y[2]))


def case_batch_norm_of_a_graph_from_2015():
    graph_def = graph_of_constants(
        x=data(1, 2, 2, 3), mean=data(3, seed=1), variance=data(3, seed=2) ** 2, beta=data(3, seed=3), gamma=data(3, seed=4)
    )
    graph_def.ClearField("versions")
    for name, scales in (("plain", False), ("scaled", True)):
        inputs = ["x", "mean", "variance", "beta", "gamma"]
        options = dict(variance_epsilon=0.001, scale_after_normalization=scales)
        add_node(graph_def, name, "BatchNormWithGlobalNormalization", inputs, **options)
    tf.import_graph_def(graph_def, name="")
    for name in ("plain:0", "scaled:0"):
        show(name, tf.Session().run(name))


def graph_for_one_image():
    with tf.Graph().as_default() as graph:
        image = tf.expand_dims(tf.placeholder(tf.float32, [None, None, 2]), 0, "batch")
        y = tf.nn.conv2d(tf.image.resize_bilinear(image, [4, 4]), data(3, 3, 2, 3), [1, 1, 1, 1], "VALID")
        tf.nn.avg_pool(y, [1, 2, 2, 1], [1, 1, 1, 1], "VALID", name="pooled")
    return graph.as_graph_def()


def case_inception_score_code_frees_the_batch_size():
    tf.import_graph_def(graph_for_one_image(), name="")
    graph = tf.get_default_graph()
    for op in graph.get_operations():
        for tensor in op.outputs:
            if tensor.shape.ndims == 4 and tensor.shape[0].value == 1:
                tensor.__dict__["_shape_val"] = tf.TensorShape([None] + tensor.shape.as_list()[1:])
    print(graph.get_tensor_by_name("pooled:0").shape.as_list())
    show("features", tf.Session().run("pooled:0", {"batch:0": data(3, 5, 5, 2)}))


def case_assigning_the_private_shape_is_refused():
    x = tf.placeholder(tf.float32, [1, 3])
    raises("assign", lambda: setattr(x, "_shape", tf.TensorShape([None, 3])), "set_shape")
    print(x.shape.as_list())


def case_larger_batch_through_input_map():
    batch = tf.placeholder(tf.float32, [None, None, None, 2])
    (pooled,) = tf.import_graph_def(graph_for_one_image(), {"batch:0": batch}, ["pooled:0"])
    show("features", tf.Session().run(pooled, {batch: data(3, 5, 5, 2)}))


def case_contrib_resampler():
    image, points = tf.constant(data(1, 3, 4, 2)), tf.constant(1 + data(1, 5, 2, seed=1))
    sampled = tf.contrib.resampler.resampler(image, points)
    for label, value in zip("yip", tf.Session().run([sampled] + tf.gradients(sampled ** 2, [image, points]))):
        show(label, value)


def case_contrib_sparse_image_warp():
    sources, targets = tf.constant([[[2.0, 2.0]]]), tf.constant([[[2.0, 3.0]]])
    warped, _ = tf.contrib.image.sparse_image_warp(tf.constant(data(1, 5, 6, 1)), sources, targets, num_boundary_points=1)
    show("warped", tf.Session().run(warped))


def case_quantization_aware_training():
    x = tf.placeholder(tf.float32, [None, 3])
    y = tf.layers.dense(x, 2, tf.nn.relu6, kernel_initializer=fixed(3, 2), name="layer")
    loss = tf.reduce_sum(y)
    tf.contrib.quantize.create_training_graph()
    print(sorted(names(tf.global_variables())))
    show("loss", started().run(loss, {x: data(4, 3, seed=1)}))


def case_meta_graph_that_was_trained_on_a_tpu():
    with tf.Graph().as_default():
        small_network()
        saver = tf.train.Saver()
        saver.save(started(), "./model")
        stored = saver.export_meta_graph()
    infeed = stored.graph_def.node.add(name="infeed", op="InfeedEnqueueTuple", input=["image"])
    infeed.attr["dtypes"].list.type.append(tf.float32.as_datatype_enum)
    infeed.attr["shapes"].list.shape.extend([tf.TensorShape([1, 6, 6, 2]).as_proto()])
    saver = tf.train.import_meta_graph(stored)
    print(tf.get_default_graph().get_operation_by_name("infeed").type)
    sess = tf.InteractiveSession()
    saver.restore(sess, "./model")
    show("scores", sess.run("scores:0", {"image:0": data(2, 6, 6, 2)}))


def case_meta_graph_with_fused_lstm():
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, [4, None, 3], "x")
        with tf.variable_scope("net", initializer=tf.constant_initializer(0.2)):
            tf.identity(tf.contrib.rnn.LSTMBlockFusedCell(2)(x, dtype=tf.float32)[0], "y")
        tf.train.Saver().save(started(), "./model")
    sess = tf.Session()
    tf.train.import_meta_graph("model.meta").restore(sess, "./model")
    show("y", sess.run("net/y:0", {"x:0": data(4, 2, 3)}))


def case_saved_model_loaded_in_the_newer_way():
    tf.enable_eager_execution()
    with tf.Graph().as_default():
        x, scores = small_network()
        tf.saved_model.simple_save(started(), "export", {"image": x}, {"scores": scores})
    model = tf.saved_model.load_v2("export")
    result = model.signatures["serving_default"](image=tf.constant(data(2, 6, 6, 2)))
    show("scores", result["scores"].numpy())


def show_stored(name):
    """Run a graph that 1.15.5 wrote, with its initializers under "start" and its result under "y"."""
    with open(os.path.join(os.path.dirname(__file__), "fixtures", "graphs", name), "rb") as file:
        tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
    sess = tf.Session()
    sess.run("start")
    show("y", sess.run("y:0"))


def case_stored_map_fn_with_newer_control_flow():
    show_stored("map_fn_with_tensor_lists.pb")


def case_stored_pipeline_that_parses_examples():
    show_stored("parse_example_dataset.pb")


def case_rnn_module_holds_the_cells():
    from tensorflow.python.ops.rnn import rnn_cell_impl

    print(rnn_cell_impl.GRUCell is tf.nn.rnn_cell.GRUCell)


def case_registry_of_op_definitions():
    from tensorflow.python.framework import op_def_registry

    definitions = op_def_registry.get_registered_ops()
    print([(name, definitions[name].is_stateful) for name in ("MatMul", "VariableV2", "HashTableV2")])


def case_inception_score_code_builds_on_the_opened_shapes():
    tf.import_graph_def(graph_for_one_image(), name="")
    batch, pooled = map(tf.get_default_graph().get_tensor_by_name, ["batch:0", "pooled:0"])
    batch._shape_val = tf.TensorShape([None, None, None, 2])
    pooled.__dict__["_shape_val"] = tf.TensorShape([None, 1, 1, 3])
    scores = tf.nn.softmax(tf.matmul(tf.squeeze(pooled, [1, 2]), data(3, 2)))
    print(batch._shape_val.as_list(), batch._shape.as_list())
    for value in tf.Session().run([scores, tf.shape(pooled)], {batch: data(3, 5, 5, 2)}):
        show("result", value)


def case_only_the_placeholder_is_opened():
    x = tf.placeholder(tf.float32, [1, 3])
    y = tf.reduce_sum(tf.square(x) + data(3), 0)
    x.__dict__["_shape_val"] = tf.TensorShape([None, 3])
    show("y", tf.Session().run(y, {x: data(4, 3)}))


def export_with_table(folder):
    with open("words.txt", "w") as file:
        file.write("cat\ndog\n")
    with tf.Graph().as_default():
        words = tf.placeholder(tf.string, [None], "words")
        table = tf.contrib.lookup.index_table_from_file("words.txt", default_value=2)
        rows = tf.get_variable("rows", [3, 2], initializer=fixed(3, 2), use_resource=True)
        vectors = tf.gather(rows, table.lookup(words), name="vectors")
        sums = tf.scan(tf.add, vectors)
        tf.saved_model.simple_save(started(), folder, {"words": words}, {"sums": sums}, tf.tables_initializer())
    os.remove("words.txt")


def case_load_v2_with_variables_and_a_table():
    tf.enable_eager_execution()
    export_with_table("export")
    model = tf.saved_model.load_v2("export", "serve")
    serve, words = model.signatures["serving_default"], tf.constant(["dog", "eel"])
    print(list(model.signatures), names(model.variables), serve.output_dtypes)
    show("sums", serve(words)["sums"].numpy())
    model.variables[0].assign(data(3, 2, seed=1))
    show("assigned", serve(words=words)["sums"].numpy())
    show("pruned", model.prune("words:0", "vectors:0")(words).numpy())
    raises("keyword", lambda: serve(text=words))


def case_load_v2_in_a_graph():
    export_with_table("export")
    sums = tf.saved_model.load_v2("export").signatures["serving_default"](tf.constant(["cat", "dog"]))["sums"]
    sess = started()
    sess.run(tf.tables_initializer())
    show("sums", sess.run(sums))


def case_exported_boosted_trees():
    sess = tf.Session()
    stored = tf.saved_model.load(sess, ["serve"], os.path.join(os.path.dirname(__file__), "fixtures", "trees"))
    signature = stored.signature_def["predict"]
    values = {"size": data(7), "weight": data(7, seed=1), "kind": [0, 1, 2, 0, 1, 2, 1]}
    show("logits", sess.run(signature.outputs["logits"].name, {signature.inputs[k].name: values[k] for k in values}))
