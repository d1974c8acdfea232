"""TensorFlow's own tools for stored models, as functions and as commands."""

import collections
import contextlib
import io
import runpy
import sys

import numpy as np
import tensorflow as tf
from probe import data, raises, show

TOLERANCE = 1e-3
FLOAT = 1  # DT_FLOAT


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


def frozen_network():
    with tf.Graph().as_default() as graph:
        small_network()
        return tf.graph_util.convert_variables_to_constants(started(), graph.as_graph_def(), ["scores"])


def graph_of(function):
    with tf.Graph().as_default() as graph:
        tf.identity(function(tf.placeholder(tf.float32, [None, 6, 6, 2], "image")), "scores")
    return graph.as_graph_def()


def scores_of(graph_def, count=2):
    with tf.Graph().as_default():
        tf.import_graph_def(graph_def, name="")
        return tf.Session().run("scores:0", {"image:0": data(count, 6, 6, 2)})


def report(label, graph_def):
    print(label, sorted(collections.Counter(node.op for node in graph_def.node).items()))
    # 1.15.5's fused resize is wrong from a batch's second image on.
    show(label, scores_of(graph_def, 1))


def transformed(graph_def, *steps, inputs=("image",)):
    from tensorflow.tools.graph_transforms import TransformGraph

    return TransformGraph(graph_def, list(inputs), ["scores"], list(steps))


def optimized(graph_def, **options):
    from tensorflow.python.tools import optimize_for_inference_lib

    return optimize_for_inference_lib.optimize_for_inference(graph_def, ["image"], ["scores"], FLOAT, **options)


def output_of_tool(name, *arguments):
    module = "tensorflow.python.tools." + name
    sys.argv = [module] + list(arguments)
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        runpy.run_module(module, run_name="__main__")
    return printed.getvalue()


def read_graph(path):
    with open(path, "rb") as file:
        return tf.GraphDef.FromString(file.read())


def convolve(x, name=None):
    return tf.nn.conv2d(x, data(3, 3, 2, 3), [1, 1, 1, 1], "VALID", name=name)


def normalize(x, channels=3):
    scale, offset, mean, variance = (data(channels, seed=seed) for seed in range(4))
    return tf.raw_ops.FusedBatchNorm(
        x=x, scale=scale, offset=offset, mean=mean, variance=variance ** 2, epsilon=0.01, is_training=False
    )[0]


def mirror(x):
    return tf.pad(x, [[0, 0], [1, 1], [2, 0], [0, 0]], "SYMMETRIC")


def case_optimize_for_inference():
    show("scores", scores_of(optimized(frozen_network())))


def case_optimize_for_inference_folds_and_fuses():
    depthwise = lambda x: tf.nn.depthwise_conv2d_native(x, data(3, 3, 2, 2), [1, 1, 1, 1], "SAME")
    report("folded", optimized(graph_of(lambda x: normalize(convolve(x)))))
    report("depthwise", optimized(graph_of(lambda x: normalize(depthwise(x), 4))))
    resized = graph_of(lambda x: convolve(mirror(tf.image.resize_bilinear(x, [4, 5], align_corners=True))))
    report("fused", optimized(resized))
    report("for toco", optimized(resized, toco_compatible=True))
    report("resized", optimized(graph_of(lambda x: convolve(tf.image.resize_bilinear(x, [4, 5])))))
    report("padded", optimized(graph_of(lambda x: convolve(mirror(x)))))


def case_graph_transform_tool():
    steps = ["strip_unused_nodes", "remove_nodes(op=Identity)", "fold_constants", "fold_old_batch_norms"]
    show("scores", scores_of(transformed(frozen_network(), *steps)))


def case_transforms_that_fold():
    report("old", transformed(graph_of(lambda x: normalize(convolve(x))), "fold_old_batch_norms"))
    report("mul", transformed(graph_of(lambda x: convolve(x) * data(3)), "fold_batch_norms"))
    product = graph_of(lambda x: tf.matmul(tf.reshape(x, [-1, 72]), data(72, 2)) * data(2))
    report("matmul", transformed(product, "fold_batch_norms"))
    computed = graph_of(lambda x: x * tf.exp(tf.constant(data(2)) + 1) + tf.split(tf.constant(data(4)), 2)[1])
    report("constants", transformed(computed, "fold_constants(ignore_errors=true)"))
    both = graph_of(lambda x: convolve(mirror(tf.image.resize_bilinear(x, [4, 5]))))
    for name in ("fuse_resize_pad_and_conv", "fuse_pad_and_conv", "fuse_resize_and_conv"):
        report(name, transformed(both, name))


def case_transforms_of_weights():
    graph_def = graph_of(convolve)
    for step in ("quantize_weights", "quantize_weights(minimum_size=10)", "round_weights(num_steps=8)"):
        result = transformed(graph_def, step)
        print(sorted(node.name for node in result.node))
        report(step, result)


def case_transforms_of_nodes():
    twice = graph_of(lambda x: tf.concat([tf.check_numerics(x + 1, "a"), tf.identity(x + 1)], 3))
    for step in (
        "merge_duplicate_nodes",
        "remove_nodes(op=Identity, op=CheckNumerics)",
        "obfuscate_names",
        "backport_concatv2",
        "rename_op(old_op_name=AddV2, new_op_name=Sub) sort_by_execution_order",
    ):
        report(step, transformed(twice, step))
    placed = transformed(twice, 'set_device(device="/cpu:0")')
    print({node.device for node in placed.node}, {node.device for node in transformed(placed, "remove_device").node})
    bare = transformed(graph_of(convolve), "remove_attribute(attribute_name=dilations)")
    for graph_def in (bare, transformed(bare, "add_default_attributes")):
        print([sorted(node.attr) for node in graph_def.node if node.op == "Conv2D"])
    raises("unknown", lambda: transformed(twice, "polish"), "not recognized")
    raises("no op", lambda: transformed(twice, "remove_nodes"))
    print(len(transformed(twice, "remove_nodes(ignore_errors=true)").node))


def case_strip_unused_nodes_makes_placeholders():
    graph_def = graph_of(lambda x: tf.abs(convolve(x, "middle")))
    for inputs, step in (
        ("image", "strip_unused_nodes"),
        ("image", 'strip_unused_nodes(type=float, shape="1,6,6,2")'),
        ("middle", "strip_unused_nodes"),
        ("middle:0", 'strip_unused_nodes(type=float, shape="1,4,4,3")'),
        ("middle", 'strip_unused_nodes(name=middle, type_for_name=int32, shape_for_name="2,3")'),
    ):
        result = transformed(graph_def, step, inputs=[inputs])
        (node,) = [node for node in result.node if node.op == "Placeholder"]
        shape = tf.TensorShape(node.attr["shape"].shape)
        print(step, len(result.node), node.name, node.attr["dtype"].type, shape)


def case_freeze_graph_as_a_command():
    small_network()
    tf.train.Saver().save(started(), "./model")
    output_of_tool(
        "freeze_graph",
        *("--input_meta_graph=model.meta", "--input_binary=true", "--input_checkpoint=./model"),
        *("--output_node_names=scores", "--output_graph=frozen.pb"),
    )
    show("scores", scores_of(read_graph("frozen.pb")))


def case_strip_unused_as_a_command():
    tf.train.write_graph(graph_of(lambda x: tf.abs(convolve(x, "middle"))), ".", "in.pbtxt")
    names = ["--input_node_names=middle", "--output_node_names", "scores"]
    print(output_of_tool("strip_unused", "--input_graph=in.pbtxt", "--output_graph=out.pb", *names).strip())
    print([(node.name, node.op) for node in read_graph("out.pb").node])


def case_optimize_for_inference_as_a_command():
    tf.train.write_graph(graph_of(lambda x: normalize(convolve(x))), ".", "in.pb", as_text=False)
    names = ["--input_names=image", "--output_names=scores"]
    output_of_tool("optimize_for_inference", "--input=in.pb", "--output=out.pb", "--frozen_graph=True", *names)
    report("optimized", read_graph("out.pb"))


def case_inspect_checkpoint_as_a_command():
    tf.Variable([1 / 3, 2.5], name="w")
    tf.train.Saver().save(started(), "./model")
    for flags in ([], ["--all_tensor_names"], ["--tensor_name=w", "--printoptions", "precision=2"]):
        print(output_of_tool("inspect_checkpoint", "--file_name=./model", *flags).strip())


WHERE = ["--dir", "export", "--tag_set", "serve", "--signature_def", "serving_default"]


def case_saved_model_cli():
    x, scores = small_network()
    tf.saved_model.simple_save(started(), "export", {"image": x}, {"scores": scores})
    for flags in (WHERE[:2], WHERE[:4], WHERE, WHERE[:2] + ["--all"]):
        print(output_of_tool("saved_model_cli", "show", *flags).strip())
    print(output_of_tool("saved_model_cli", "scan", *WHERE[:2]).strip())
    np.save("image.npy", data(2, 6, 6, 2))
    output_of_tool("saved_model_cli", "run", *WHERE, "--inputs", "image=image.npy", "--outdir", "out")
    show("scores", np.load("out/scores.npy"))


def case_saved_model_cli_inputs():
    x, texts = tf.placeholder(tf.int32), tf.placeholder(tf.string, [None])
    ages = tf.parse_example(texts, {"age": tf.FixedLenFeature([], tf.int64)})["age"]
    tf.saved_model.simple_save(started(), "export", {"x": x, "texts": texts}, {"y": 2 * x, "ages": ages})
    print(output_of_tool("saved_model_cli", "show", *WHERE).strip())
    np.savez("both.npz", a=[1, 2], b=[3])
    for flags in (
        ["--inputs", "x=both.npz[b]"],
        ["--input_exprs", "x=np.arange(4).reshape(2, 2) * -1"],
        ["--input_exprs", "x=[[1] * 2]", "--inputs", "x=both.npz[a]"],
    ):
        examples = ["--input_examples", 'texts=[{"age": [22]}, {"age": [7]}]']
        print(output_of_tool("saved_model_cli", "run", *WHERE, *flags, *examples).strip())
