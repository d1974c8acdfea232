"""Programs that start with enable_v2_behavior."""

import glob

import numpy as np
import tensorflow.compat.v1 as v1
import tensorflow.compat.v2 as tf
from probe import data, raises, show


def case_switches():
    for switch in (tf.enable_v2_behavior, v1.disable_v2_behavior):
        switch()
        print(tf.executing_eagerly(), v1.control_flow_v2_enabled(), v1.resource_variables_enabled())
        print(repr(tf.TensorShape([2])[0]), bool(tf.constant(1) == tf.constant(1)))


def case_equality_compares_elements():
    tf.enable_v2_behavior()
    x, v = tf.constant([1, 2]), tf.Variable([1, 3])
    for value in (x == [1, 0], x != 1, v == x, v != x, np.int32([1, 1]) == x, tf.function(lambda a: a == 2)(x)):
        show("compared", value)
    print(tf.constant(2) in [tf.constant(1), tf.constant(2)], {x.experimental_ref(): 1}[x.experimental_ref()])
    print(x.experimental_ref() == tf.constant([1, 2]).experimental_ref())
    with tf.Graph().as_default():
        print(tf.constant(1) == tf.constant(1))


def case_training():
    tf.enable_v2_behavior()
    layer = tf.keras.layers.Dense(2, kernel_initializer=tf.initializers.he_normal(1))
    optimizer = v1.train.MomentumOptimizer(0.1, 0.9)

    def step(x):
        with tf.GradientTape() as tape:
            _, y = tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, layer(y)), (0, layer(x)))
            loss = tf.reduce_mean(tf.cond(y[0, 0] > 0, lambda: y * y, lambda: tf.abs(y)))
        optimizer.apply_gradients(zip(tape.gradient(loss, layer.weights), layer.weights))
        return loss

    inputs = tf.constant(data(3, 2))
    show("losses", [run(inputs) for run in (step, step, tf.function(step))])
    checkpoint = tf.train.Checkpoint(layer=layer)
    path = checkpoint.save("./model")
    step(inputs)
    checkpoint.restore(path).assert_consumed()
    show(path, layer.kernel.numpy())


def case_each_loop_over_a_dataset_shuffles_anew():
    tf.enable_v2_behavior()
    numbers = tf.data.Dataset.range(6)
    rows = tf.data.Dataset.from_tensor_slices(np.arange(6))
    for dataset in (numbers.shuffle(6, 1), rows.shuffle(4, 1).repeat(2), numbers.shuffle(6, 1, False)):
        print([[int(x) for x in dataset] for _ in range(3)])
    raises("saved", lambda: tf.train.Checkpoint(it=iter(numbers.shuffle(6, 1))).save("./position"))


def case_loops_over_a_dataset_share_its_cache():
    tf.enable_v2_behavior()
    calls = tf.Variable(0)
    dataset = tf.data.Dataset.range(3).map(lambda x: calls.assign_add(1)).cache()
    print([[int(x) for x in dataset] for _ in range(2)])


def case_the_same_dataset_ops_in_a_graph():
    ops, spec = tf.raw_ops, {"output_types": [tf.int64], "output_shapes": [[]]}
    numbers = tf.data.experimental.to_variant(tf.data.Dataset.range(5))
    (cache, cache_owner), (seeds, seeds_owner) = ops.AnonymousMemoryCache(), ops.AnonymousRandomSeedGenerator(seed=1, seed2=2)
    cached = ops.CacheDatasetV2(input_dataset=numbers, filename="", cache=cache, **spec)
    shuffled = ops.ShuffleDatasetV2(input_dataset=cached, buffer_size=5, seed_generator=seeds, **spec)
    dataset = tf.data.experimental.from_variant(shuffled, tf.TensorSpec([], tf.int64))
    number = dataset.reduce(np.int64(0), lambda digits, x: digits * 10 + x)
    # A resource goes when its owner's tensor does.
    with tf.control_dependencies([number]):
        last_use = tf.identity_n([cache_owner, seeds_owner])[0].op
    unoptimized = v1.ConfigProto(graph_options={"rewrite_options": {"disable_meta_optimizer": True}})
    show("shuffled", v1.Session(config=unoptimized).run([number, last_use])[0])


def case_gradient_check():
    tf.enable_v2_behavior()
    for jacobians in tf.test.compute_gradient(lambda x, y: x * x * y, [np.array([1.0, 2.0]), np.array(3.0)]):
        print([np.round(each, 4).tolist() for each in jacobians])


def written(folder="logs"):
    (path,) = glob.glob(folder + "/*.v2")
    for event in v1.train.summary_iterator(path):
        for value in event.summary.value:
            plugin = value.metadata.plugin_data
            print(event.step, value.tag, plugin.plugin_name, plugin.content, value.metadata.summary_description)
            content = tf.make_ndarray(value.tensor) if value.HasField("tensor") else value.simple_value
            if plugin.plugin_name == "images":
                print(content[:2].tolist(), [tf.image.decode_png(each).numpy().ravel().tolist() for each in content[2:]])
            else:
                show("content", content)


def case_summaries():
    tf.enable_v2_behavior()
    summary = tf.summary
    print(bool(summary.scalar("unwritten", 1)), summary.experimental.get_step())
    writer = summary.create_file_writer("logs")
    with writer.as_default():
        raises("no step", lambda: summary.scalar("a", 1), "No step set")
        summary.experimental.set_step(tf.Variable(7, dtype=tf.int64))
        with tf.name_scope("outer"), summary.create_noop_writer().as_default():
            print(bool(summary.scalar("a b", 1, description="about")))
        with summary.record_if(lambda: tf.constant(False)):
            print(bool(summary.scalar("skipped", 1)))
        tf.function(lambda x: summary.scalar("traced", x, 2))(tf.constant(2.5))
        for values in (data(20), [3, 3], []):
            summary.histogram("h", values, 1, 3)
        summary.image("i", data(3, 1, 2, 1), 1, 2)
        summary.image("none", data(3, 1, 2, 1), 1, 0)
        summary.audio("s", data(2, 2, 1) / 4, 8000, 1, 1)
        summary.text("t", ["x", "y"], 1)
        summary.write("w", [1, 2], 1)
        summary.experimental.write_raw_pb([v1.Summary(value=[{"tag": tag, "simple_value": 1}]).SerializeToString() for tag in "pq"], 3)
        with summary.experimental.summary_scope("a b?") as both:
            print(both)
        raises("vector", lambda: summary.scalar("a", [1, 2]))
        summary.flush()
    writer.close()
    writer.close()
    raises("closed", writer.set_as_default, "already closed")
    raises("no folder", lambda: summary.create_file_writer(None))
    print(isinstance(writer, summary.SummaryWriter))
    written()


def case_summaries_in_a_graph():
    writer = tf.summary.create_file_writer("logs")
    step = v1.placeholder(tf.int64, [])
    with writer.as_default(), tf.summary.record_if(step > 1):
        done = tf.summary.scalar("a", step * 2, step)
        raw = tf.summary.experimental.write_raw_pb(v1.summary.scalar("b", 1.5), step)
    with v1.Session() as session:
        session.run(writer.init())
        print([bool(session.run(done, {step: value})) for value in (1, 2)])
        session.run(raw, {step: 3})
        session.run(writer.flush())
    written()
