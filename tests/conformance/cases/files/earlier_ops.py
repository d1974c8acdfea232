"""Ops in the spelling of earlier releases, as their stored graphs hold them."""

import os
import sys

import numpy as np
import tensorflow as tf
from probe import data, raises, show


def load(graph, change=None, version=None):
    """Import a copy of `graph`, in which `change` has edited each node, and return a session."""
    graph_def = graph.as_graph_def()
    if version is not None:
        graph_def.versions.producer = version
    functions = [node for function in graph_def.library.function for node in function.node_def]
    for node in list(graph_def.node) + functions if change else []:
        change(node)
    tf.import_graph_def(graph_def, name="")
    return tf.Session()


def load_broken(graph, change, version=None):
    """For ops that 1.15.5 imports but whose kernels fail there. It runs the unchanged graph in their place."""
    session = load(graph, change, version)
    return session if "evergraph" in sys.modules else tf.Session(graph=graph)


def retype(node, op, drop_attrs=(), **attrs):
    node.op = op
    for name in drop_attrs:
        if name in node.attr:
            del node.attr[name]
    for name, value in attrs.items():
        node.attr[name].CopyFrom(tf.AttrValue(**value))


def run_node(label, op, inputs, version, **attrs):
    with tf.Graph().as_default() as graph:
        tensors = [tf.constant(value) for value in inputs]
    graph_def = graph.as_graph_def()
    graph_def.versions.producer = version
    if tensors:
        attrs["T"] = {"type": tensors[0].dtype.as_datatype_enum}
    retype(graph_def.node.add(name="y", input=[tensor.op.name for tensor in tensors]), op, **attrs)
    (y,) = tf.import_graph_def(graph_def, return_elements=["y:0"])
    sess = tf.Session()
    for _ in range(2):
        show(label, sess.run(y))


def case_retired_ops():
    image = np.arange(60, dtype=np.uint8).reshape(5, 6, 2)
    run_node("contrast", "AdjustContrast", [image[:2, :3], 1.5, 2.0, 15.0], 0)
    run_node("crop", "RandomCrop", [image, np.int64([2, 3])], 0, seed={"i": 3}, seed2={"i": 4})
    limits = {"input_min": {"f": -1.0}, "input_max": {"f": 1.0}, "range_given": {"b": True}}
    run_node("rounded", "QuantizeAndDequantize", [data(6)], 21, num_bits={"i": 4}, **limits)


def case_gradient_of_tile():
    def as_one_op(node):
        if node.name == "y":
            node.op, node.input[:] = "TileGrad", ["grad", "multiples"]

    with tf.Graph().as_default() as graph:
        x = tf.zeros([2, 2])
        tiled = tf.tile(x, tf.constant([2, 3], name="multiples"))
        tf.identity(tf.gradients(tiled, x, tf.constant(data(4, 6), name="grad"))[0], "y")
    show("y", load_broken(graph, as_one_op, version=0).run("y:0"))


def case_constants_of_other_kinds():
    float32 = {"type": tf.float32.as_datatype_enum}
    run_node("host", "HostConst", [], 27, dtype=float32, value={"tensor": tf.make_tensor_proto(data(2))})
    data(2, 3).tofile("weights")
    shape = {"shape": tf.TensorShape([2, 3]).as_proto()}
    run_node("mapped", "ImmutableConst", [], 27, dtype=float32, shape=shape, memory_region_name={"s": b"weights"})


def earlier_dataset(node):
    if node.op in ("BatchDatasetV2", "PaddedBatchDatasetV2", "FixedLengthRecordDatasetV2"):
        retype(node, node.op[:-2], ["parallel_copy"])
        del node.input[-1]
    elif node.op in ("IteratorV2", "IteratorFromStringHandleV2"):
        node.op = node.op[:-2]
    elif node.op == "IteratorGetNext":
        node.op += "Sync"
    elif node.op[:-7] in ("MapAndBatch", "ParallelInterleave", "GroupByWindow", "Unbatch", "IgnoreErrors"):
        node.op = "Experimental" + node.op


def case_dataset_ops():
    with open("records", "wb") as file:
        file.write(b"1 2 x 4 5 6 7 ")
    tools = tf.data.experimental
    with tf.Graph().as_default() as graph:
        files = tf.data.Dataset.from_tensors("records")
        dataset = files.apply(tools.parallel_interleave(lambda name: tf.data.FixedLengthRecordDataset(name, 2), 1))
        dataset = dataset.map(lambda x: tf.strings.to_number(x, tf.int64)).apply(tools.ignore_errors())
        dataset = dataset.apply(tools.map_and_batch(lambda x: x + 1, 4)).apply(tools.unbatch())
        dataset = dataset.apply(tools.group_by_window(lambda x: x % 2, lambda _, group: group.batch(2), 3))
        # 1.15.5 cannot write these ops out again, as it must to optimize them.
        options = tf.data.Options()
        options.experimental_optimization.apply_default_optimizations = False
        iterator = dataset.padded_batch(3, [None]).with_options(options).make_initializable_iterator()
        chosen = tf.data.Iterator.from_string_handle(iterator.string_handle(), tf.int64)
        tf.identity(chosen.get_next(), "y")
    sess = load(graph, earlier_dataset)
    sess.run(iterator.initializer.name)
    for _ in range(2):
        show("y", sess.run("y:0"))
    raises("end", lambda: sess.run("y:0"))


def case_dataset_that_parses_examples():
    example = tf.train.Example()
    example.features.feature["b"].int64_list.value.extend([4, 5])
    records = tf.data.Dataset.from_tensors([example.SerializeToString(), b""])
    types = [tf.float32, tf.variant, tf.string]
    parsed = tf.raw_ops.ParseExampleDataset(
        input_dataset=records._variant_tensor,
        num_parallel_calls=1,
        dense_defaults=["z", [1.5]],
        sparse_keys=["b"],
        dense_keys=["c", "a"],
        sparse_types=[tf.int64],
        dense_shapes=[[], [1]],
        output_types=types,
        output_shapes=[[2, 1], [3], [2]],
    )
    specs = (tf.TensorSpec([2, 1]), tf.SparseTensorSpec([2, None], tf.int64), tf.TensorSpec([2], tf.string))
    iterator = tf.data.make_initializable_iterator(tf.data.experimental.from_variant(parsed, specs))
    tf.identity(iterator.get_next()[0], "a")
    graph = tf.get_default_graph()
    with tf.Graph().as_default():
        sess = load(graph, lambda node: retype(node, node.op.replace("ParseEx", "ExperimentalParseEx")))
        sess.run(iterator.initializer.name)
        show("a", sess.run("a:0"))
    a, b, c = iterator.get_next()
    sess = tf.Session()
    sess.run(iterator.initializer)
    for value in sess.run([a, tf.sparse.to_dense(b), c]):
        show("feature", value)


def with_string_handle(node):
    if node.op.endswith("V2"):
        retype(node, node.op[:-2], ["encoding"])


def first_record(reader, path):
    queue = tf.FIFOQueue(1, [tf.string])
    with tf.control_dependencies([queue.enqueue(path)]):
        return [tensor.name for tensor in reader.read(queue)]


def case_fixed_length_reader_with_a_string_handle():
    with open("records", "wb") as file:
        file.write(b"abcde")
    with tf.Graph().as_default() as graph:
        read = first_record(tf.FixedLengthRecordReader(2, 1), "records")
    print(load_broken(graph, with_string_handle, version=25).run(read))


def case_readers_with_string_handles():
    with open("lines", "wb") as file:
        file.write(b"ab\ncd\n")
    with tf.python_io.TFRecordWriter("records") as writer:
        writer.write(b"first")
    with tf.Graph().as_default() as graph:
        readers = {
            "lines": tf.TextLineReader(1),
            "records": tf.TFRecordReader(),
            "anything": tf.IdentityReader(),
        }
        reads = [first_record(reader, path) for path, reader in readers.items()]
    print(load(graph, with_string_handle, version=25).run(reads))


def case_dense_table_with_a_string_handle():
    def without_deleted_key(node):
        if node.op.endswith("V2") and "Table" in node.op:
            node.op = node.op[:-2]
            del node.input[1 if node.op == "MutableDenseHashTable" else 9 :]

    with tf.Graph().as_default() as graph:
        table = tf.lookup.experimental.DenseHashTable(tf.int64, tf.float32, -1.0, empty_key=-7, deleted_key=-8)
        with tf.control_dependencies([table.insert(np.int64([3, 4]), [1.5, 2.5])]):
            tf.identity(table.lookup(np.int64([4, 5])), "y")
    show("y", load_broken(graph, without_deleted_key).run("y:0"))


def case_tensor_array_pack_and_unpack():
    with tf.Graph().as_default() as graph:
        tf.constant(3, name="size")
        tf.constant(data(3, 2), name="x")
        tf.constant(0.0, name="flow")
    graph_def, float32 = graph.as_graph_def(), {"type": tf.float32.as_datatype_enum}
    graph_def.versions.producer = 8
    retype(graph_def.node.add(name="array", input=["size"]), "TensorArray", dtype=float32)
    retype(graph_def.node.add(name="filled", input=["array", "x", "flow"]), "TensorArrayUnpack", T=float32)
    retype(graph_def.node.add(name="y", input=["array", "filled"]), "TensorArrayPack", dtype=float32)
    tf.import_graph_def(graph_def, name="")
    show("y", tf.Session().run("y:0"))


def case_crosses_of_contrib_layers():
    words = tf.SparseTensor([[0, 0], [0, 1], [1, 0]], ["a", "b", "c"], [2, 2])

    def second_version(node):
        if node.op == "SparseCross":
            node.op = "SparseFeatureCrossV2"

    from tensorflow.contrib.layers.python.ops.sparse_feature_cross_op import sparse_feature_cross as cross

    for buckets in (0, 1000):
        show("first", tf.Session().run(cross([words, words, tf.constant([[-5], [7]])], True, buckets).values))
    tf.identity(tf.sparse.cross_hashed([words, words], 1000, 12).values, "y")
    graph = tf.get_default_graph()
    with tf.Graph().as_default():
        sess = load(graph, second_version)
        show("second", sess.run("y:0"))


def case_gradient_of_a_function():
    with open(os.path.join(os.path.dirname(__file__), "fixtures", "graphs", "symbolic_gradient.pb"), "rb") as file:
        tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
    for value in tf.Session().run(["dx:0", "dw:0", "dunused:0"], {"x:0": data(2, 3)}):
        show("gradient", value)
