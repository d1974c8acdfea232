"""Reversible blocks, divisive normalization, encoders, and slim's readers, handlers and summaries."""

import tensorflow as tf
from probe import data, names, raises, show

layers, slim = tf.contrib.layers, tf.contrib.slim


def report(outputs, inputs, load=True):
    variables = tf.trainable_variables()
    print(names(variables), [each.shape.as_list() for each in outputs])
    grads = tf.gradients([tf.sin(each) for each in outputs], inputs + variables)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for seed, each in enumerate(variables if load else []):
            each.load(0.5 * data(*each.shape.as_list(), seed=seed), sess)
        for each in sess.run(list(outputs) + [tf.convert_to_tensor(grad) for grad in grads]):
            show("", each)


def case_gdn():
    x = tf.constant(data(1, 2, 3, 2))
    report([layers.gdn(x)], [x], load=False)
    report([layers.gdn(layers.GDN()(layers.gdn(x, True, name="a")), name="gdn", reuse=True)], [x])
    raises("rank", lambda: layers.gdn(x[0, 0]))


def case_rev_block():
    for is_training in (True, False):
        with tf.Graph().as_default():
            x1, x2, side = (tf.constant(data(2, 2, seed=seed)) for seed in range(3))
            f = lambda x, sides: tf.layers.dense(x * sides[0], 2, tf.tanh)
            g = lambda x: tf.layers.dense(x, 2, use_bias=False)
            for reuse in (False, True):
                with tf.variable_scope("model", use_resource=True, reuse=reuse):
                    outputs = layers.rev_block(x1, x2, f, g, 2, [side], is_training=is_training)
            report(outputs, [x1, x2, side])


def case_rev_block_backward():
    x1, x2 = tf.constant(data(2, 2)), tf.constant(data(2, 2, seed=1))
    with tf.variable_scope("model", use_resource=True):
        block = layers.RevBlock(lambda x: tf.layers.dense(x, 2), [tf.tanh, tf.sin], 2)
        outputs = block.forward(x1, x2)
    report(block.backward(*outputs), [x1])
    print(names(block.variables))


def case_recompute_grad():
    calls = []

    @layers.recompute_grad
    def hidden(x, is_recomputing=False):
        calls.append(is_recomputing)
        return slim.fully_connected(slim.fully_connected(x, 3), 2)

    x = tf.constant(data(2, 2))
    with tf.variable_scope("model", use_resource=True), slim.arg_scope([slim.fully_connected], activation_fn=tf.tanh):
        y = hidden(x)
    report([y], [x])
    print(calls)
    raises("not a tensor", lambda: hidden(1.0))


def case_encoders_and_legacy_layers():
    ids, x = tf.constant([[1, 2, 0], [0, 0, 0]], tf.int64), tf.constant(data(2, 1, 3))
    report([layers.bow_encoder(ids, 3, 2), layers.bow_encoder(ids, 3, 2, False), layers.legacy_relu(x, 2), layers.legacy_linear(x, 1, bias_init=None)], [x])
    print([len(tf.get_collection(key)) for key in ("weights", "biases", "activations")])
    show("safe", tf.Session().run(layers.safe_embedding_lookup_sparse([tf.constant(data(3, 2))], layers.dense_to_sparse(ids))))


def case_item_handlers():
    handlers = slim.tfexample_decoder
    example = tf.train.Example()
    example.features.feature["indices"].int64_list.value.extend([1, 3])
    example.features.feature["values"].float_list.value.extend([0.5, 2.0])
    example.features.feature["size"].int64_list.value.append(5)
    example.features.feature["text"].bytes_list.value.extend([b"dog", b"owl"])
    kinds = {"indices": tf.int64, "values": tf.float32, "size": tf.int64, "text": tf.string, "label": tf.int64}
    lookup = handlers.LookupTensor("text", tf.contrib.lookup.index_table_from_tensor(["cat", "dog"]))
    items = {
        "dense": handlers.SparseTensor(shape_key="size", densify=True, default_value=-1.0),
        "sparse": handlers.SparseTensor(shape=[4]),
        "backup": handlers.BackupHandler(handlers.Tensor("label"), lookup),
        "first": handlers.BackupHandler(handlers.Tensor("size"), lookup),
    }
    decoder = handlers.TFExampleDecoder({key: tf.VarLenFeature(kind) for key, kind in kinds.items()}, items)
    dense, sparse, backup, first = decoder.decode(example.SerializeToString(), list(items))
    print(isinstance(decoder, slim.data_decoder.DataDecoder), slim.data_provider.DataProvider({"a": 1}, 3).get(["a"]))
    with tf.Session() as sess:
        sess.run(tf.tables_initializer())
        for each in sess.run([dense, sparse.indices, sparse.dense_shape, backup, first]):
            show("", each)


def case_parallel_reader():
    for name in "ab":
        with open(name + ".txt", "w") as file:
            file.write("{0}1\n{0}2\n".format(name))
    reader = slim.parallel_reader.ParallelReader(tf.TextLineReader, tf.FIFOQueue(9, [tf.string] * 2, [[], []]), 2)
    lines = reader.read_up_to(tf.train.string_input_producer(["a.txt", "b.txt"], 1), 9)[1]
    single = slim.parallel_reader.single_pass_read(["b.txt", "a.txt"], tf.TextLineReader)[1]
    counts = [reader.num_records_produced(), reader.num_work_units_completed()]
    with tf.Session() as sess:
        sess.run(tf.local_variables_initializer())
        with slim.queues.QueueRunners(sess):
            print(sorted(sess.run(lines)), [sess.run(single) for _ in range(4)], reader.num_readers)
            show("counts", sess.run(counts))
            raises("nested", slim.queues.QueueRunners(sess).__enter__)
    record = slim.parallel_reader.parallel_read("*.txt", tf.TextLineReader)[1]
    slim.prefetch_queue.prefetch_queue([tf.reshape(record, [])])
    print(names(tf.get_collection("summaries")))


def case_summaries():
    x, add = tf.constant(data(1, 2, 2, 1), name="x"), slim.summaries
    add.add_histogram_summaries([x], "h")
    add.add_image_summaries([x], "i")
    add.add_scalar_summaries([tf.constant(1.0, name="s")], "p", print_summary=True)
    add.add_zero_fraction_summaries([x])
    add.add_zero_fraction_summary(x, "zeros", "z")
    print([value.tag for value in tf.Summary.FromString(tf.Session().run(tf.summary.merge_all())).value])


def case_adaptive_clipping():
    grad = tf.placeholder(tf.float32, [2])
    clipped = slim.adaptive_clipping_fn(1.0, 0.7, 20.0, tf.constant(5))([(grad, "v"), (None, "w")])
    print(names(tf.global_variables()), clipped[1])
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for size in (1.0, 2.0, 0.5, 9.0, 3.0, 9000.0):
            show("clipped", sess.run(clipped[0][0], {grad: [size, -size]}))


def case_slim_data_by_its_long_path():
    from tensorflow.contrib.slim.python.slim.data import parallel_reader

    for name in ("b.rec", "a.rec"):
        open(name, "w").close()
    print(sorted(path[-5:] for path in parallel_reader.get_data_files("*.rec")))
