"""Which datasets end when their function runs out, and which raise; and what else their functions do."""

import warnings

import tensorflow as tf
from probe import raises

V1, V2 = tf.data.Dataset, tf.compat.v2.data.Dataset


def up_to_two(number, *others):
    def check(value):
        if value == 2:
            raise StopIteration
        return value

    return tf.py_func(check, [number], tf.int64)


def read(dataset):
    element, seen = tf.data.make_one_shot_iterator(dataset).get_next(), []
    with tf.Session() as session:
        try:
            while True:
                seen.append(int(session.run(element)))
        except tf.errors.OpError as error:
            return seen, type(error).__name__


def case_stop_iteration_in_a_map():
    for kind in V1, V2:
        for calls in None, 2:
            print(read(kind.range(4).map(up_to_two, calls)))


def case_a_stored_graph_keeps_the_choice():
    for kind in V1, V2:
        with tf.Graph().as_default() as graph:
            tf.data.make_initializable_iterator(kind.range(4).map(tf.square))
        with tf.Graph().as_default() as copy:
            tf.import_graph_def(graph.as_graph_def(), name="")
        print(copy.get_operation_by_name("MapDataset").get_attr("preserve_cardinality"))


def case_the_version_follows_the_pipeline():
    def report(label, dataset):
        print(label, dataset.map(lambda *element: 1)._variant_tensor.op.get_attr("preserve_cardinality"))
        return 0

    experimental = tf.compat.v2.data.experimental
    report("slices", V2.from_tensor_slices([1, 2]).shuffle(2).batch(1).unbatch().prefetch(1))
    report("one", V2.from_tensors(1).with_options(tf.data.Options()))
    report("zip of 1", V2.zip((V1.range(2),)))
    report("zip of 2", V1.zip((V2.range(2),)))
    report("1 then 2", V1.range(2).concatenate(V2.range(2)))
    report("2 then 1", V2.range(2).concatenate(V1.range(2)))
    report("flat_map", V2.range(2).flat_map(V1.range))
    report("enumerate", V2.range(2).enumerate())
    report("generator", V2.from_generator(list, tf.int32))
    report("unique", V2.range(2).apply(experimental.unique()))
    report("applied to 1", V1.range(2).apply(lambda _: V2.range(2)))
    report("lines 1", tf.data.TextLineDataset("lines"))
    report("lines 2", tf.compat.v2.data.TextLineDataset("lines"))
    report("records 2", tf.compat.v2.data.TFRecordDataset("records").repeat())
    report("csv 2", experimental.CsvDataset("table", [tf.int32]))
    report("random 2", experimental.RandomDataset())
    V1.range(4).window(2).map(lambda window: report("window", window))
    print([isinstance(each, V2) for each in (V1.range(1), V2.range(1), tf.data.TextLineDataset("a"), 3)])


def case_the_warning_about_a_graph_seed():
    def warned(function):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            V1.range(2).map(function)
        return any(str(each.message).startswith("Seed 5 from outer graph") for each in caught)

    print(warned(lambda number: tf.random_uniform([])))
    tf.set_random_seed(5)
    print(warned(lambda number: tf.random_uniform([])))
    print(warned(lambda number: tf.random_uniform([], seed=1)))
    print(warned(tf.square))


def case_a_table_made_in_a_function():
    def looked_up(word):
        return tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [1]), 0).lookup(word)

    iterator = tf.data.make_initializable_iterator(V1.from_tensor_slices(["a", "b"]).map(looked_up).batch(2))
    with tf.Session() as session:
        session.run(tf.tables_initializer())
        session.run(iterator.initializer)
        print(session.run(iterator.get_next()))


def case_a_seeded_function_repeats_for_each_iterator():
    tf.set_random_seed(5)
    iterator = tf.data.make_initializable_iterator(V1.range(2).map(lambda _: tf.random_uniform([])))
    element, draws = iterator.get_next(), []
    with tf.Session() as session:
        for _ in range(2):
            session.run(iterator.initializer)
            draws.append(session.run(element))
    print(draws[0] == draws[1])


def case_a_reduction_that_loses_its_state():
    raises("refused", lambda: tf.Session().run(V1.range(2).reduce(0, lambda state, number: ())))
