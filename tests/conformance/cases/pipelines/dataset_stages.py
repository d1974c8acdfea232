"""tf.data: seeded order, windows, groups, sparse elements, functions and the experimental stages."""

import collections

import numpy as np
import tensorflow as tf
from probe import raises

Dataset = tf.data.Dataset
experimental = tf.data.experimental
Pair = collections.namedtuple("Pair", "left right")


def plain(value):
    if isinstance(value, dict):
        return {key: plain(value[key]) for key in sorted(value)}
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    return value if isinstance(value, bytes) else value.tolist()


def drain(sess, element):
    values = []
    while len(values) < 60:
        try:
            values.append(plain(sess.run(element)))
        except tf.errors.OutOfRangeError:
            break
        except tf.errors.OpError as error:
            values.append(type(error).__name__)
    return values


def elements(dataset, passes=1):
    iterator = dataset.make_initializable_iterator()
    element, values = iterator.get_next(), []
    with tf.Session() as sess:
        sess.run([tf.global_variables_initializer(), tf.tables_initializer()])
        for _ in range(passes):
            sess.run(iterator.initializer)
            values += drain(sess, element)
    return values


def evaluated(fetches):
    with tf.Session() as sess:
        return plain(sess.run(fetches))


def case_seeded_shuffle():
    for numbers in [Dataset.range(7), Dataset.from_tensor_slices(np.arange(7))]:
        print(elements(numbers.shuffle(3, 1), passes=2))
        print(elements(numbers.shuffle(1, 1)), elements(numbers.shuffle(100, 0)))
        print(elements(numbers.shuffle(4, 1).repeat(3)))
        print(elements(numbers.repeat(2).shuffle(5, 1).batch(4)))
        print(elements(numbers.shuffle(9, 1).batch(4).repeat(2)))
        print(elements(numbers.shuffle(9, 1).map(lambda n: n * 2).repeat(2)))
        print(elements(numbers.shuffle(9, 1, reshuffle_each_iteration=False).repeat(2)))
        print(elements(numbers.apply(experimental.shuffle_and_repeat(4, 2, 1))))
    raises("empty buffer", lambda: elements(Dataset.range(3).shuffle(0)))


def case_shuffle_and_repeat_fuse_only_with_the_default_options():
    dataset = Dataset.range(6).shuffle(6, 2).repeat(2)
    options = tf.data.Options()
    options.experimental_optimization.apply_default_optimizations = False
    print(elements(dataset.with_options(options).batch(6)))
    iterator = tf.data.Iterator.from_structure(tf.int64, [])
    with tf.Session() as sess:
        print(drain(sess, dataset.make_one_shot_iterator().get_next()))
        sess.run(iterator.make_initializer(dataset))
        print(drain(sess, iterator.get_next()))


def case_graph_seed_counts_dataset_ops():
    tf.set_random_seed(7)
    dataset = Dataset.from_tensor_slices(({"a": np.arange(6)}, list("abcdef"))).shuffle(6).batch(3).repeat(2)
    print(elements(dataset))
    noisy = Dataset.range(4).map(lambda n: tf.cast(n, tf.float32) * 2 + tf.random_uniform([]) - 1)
    print(elements(noisy.repeat(2), passes=2))
    print(elements(noisy.batch(3)))
    print(elements(tf.data.Dataset.range(5).shuffle(5).prefetch(1)))


def case_names_of_ops():
    dataset = Dataset.from_tensor_slices([[1, 2]]).map(lambda x: x).shuffle(2, 1).padded_batch(2, [None])
    dataset.enumerate().cache().take(1).prefetch(1).make_initializable_iterator().get_next()
    tf.data.TFRecordDataset("a").make_one_shot_iterator().get_next()
    print([op.name for op in tf.get_default_graph().get_operations()])


def case_specs_and_texts():
    dataset = Dataset.from_tensor_slices(Pair({"b": [[1.0, 2.0]], "a": ["x"]}, [3]))
    print(dataset.batch(2), dataset.element_spec)
    print(dataset.map(lambda pair: pair.right), tf.data.TextLineDataset("a"))
    print(tf.data.get_output_shapes(dataset.batch(2, True)).right, tf.data.get_output_types(dataset).right)
    spec = tf.TensorSpec([None, 2], tf.int32)
    print(spec == tf.TensorSpec([None, 2], tf.int32), spec.is_compatible_with(tf.constant([[1, 2]])))
    print(spec.most_specific_compatible_type(tf.TensorSpec([3, 3], tf.int32)))
    raises("uneven rows", lambda: Dataset.from_tensor_slices(([1, 2], [1])))
    raises("scalar", lambda: Dataset.from_tensor_slices(1))
    raises("list of datasets", lambda: Dataset.zip([dataset, dataset]))
    raises("nothing returned", lambda: dataset.map(lambda pair: None))
    raises("no dataset returned", lambda: dataset.flat_map(lambda pair: pair))
    raises("iterating", lambda: list(dataset))
    raises("no initializer", lambda: dataset.make_one_shot_iterator().initializer)
    raises("not initialized", lambda: evaluated(dataset.make_initializable_iterator().get_next()))


def case_windows():
    numbers = Dataset.range(7)
    for arguments in [(2,), (3, 2), (2, 4), (3, 1, 2), (3, 2, 2, True)]:
        windows = numbers.window(*arguments)
        print(elements(windows.flat_map(lambda window: window.batch(9))))
    sums = Dataset.zip((numbers, numbers)).window(3).map(lambda a, b: a.reduce(np.int64(0), tf.add))
    print(elements(sums))
    print(elements(numbers.apply(tf.contrib.data.sliding_window_batch(3, window_shift=2))))


def case_folds():
    numbers = Dataset.range(1, 5)
    print(evaluated(numbers.reduce((np.int64(1), 0), lambda state, n: (state[0] * n, state[1] + 1))))
    grown = numbers.reduce(np.zeros(0, "int64"), lambda state, n: tf.concat([state, [n]], 0))
    print(grown.shape, evaluated(grown))
    print(elements(numbers.apply(experimental.scan(np.int64(0), lambda total, n: (total + n, total)))))
    print(elements(experimental.Counter(3, -2, tf.int32).apply(experimental.take_while(lambda n: n > -4))))
    raises("state changes type", lambda: numbers.reduce(0, lambda state, n: n))
    print(evaluated(experimental.get_single_element(numbers.batch(9))))
    raises("several", lambda: evaluated(experimental.get_single_element(numbers)), "more than one")


def case_groups():
    numbers = Dataset.range(10)
    print(elements(numbers.apply(experimental.group_by_window(lambda n: n % 3, lambda _, w: w.batch(9), 2))))
    reducer = experimental.Reducer(lambda key: key * 100, lambda total, n: total + n, lambda total: -total)
    print(elements(numbers.apply(experimental.group_by_reducer(lambda n: 2 - n % 3, reducer))))
    print(elements(numbers.map(lambda n: n * n % 5).apply(experimental.unique())))
    ramps = Dataset.from_tensor_slices([1, 4, 2, 3, 5, 1]).map(tf.range)
    for options in [{}, {"pad_to_bucket_boundary": True, "padding_values": -1}, {"drop_remainder": True}]:
        bucketed = ramps.apply(experimental.bucket_by_sequence_length(tf.size, [3, 7], [2, 2, 1], **options))
        print(bucketed.output_shapes, elements(bucketed))


def case_choosing():
    parts = [Dataset.range(4), Dataset.range(10, 13)]
    print(elements(experimental.sample_from_datasets(parts, [0.3, 0.7], seed=4)))
    print(elements(experimental.sample_from_datasets(parts, seed=5)))
    print(
        elements(experimental.choose_from_datasets(parts, Dataset.from_tensor_slices(np.int64([1, 0, 2, 1]))))
    )
    print(elements(experimental.RandomDataset(3).take(2)))
    runs = Dataset.range(1, 6).interleave(
        lambda n: Dataset.from_tensors(n).repeat(n), 2, 2, num_parallel_calls=2
    )
    print(elements(runs))
    lengths = Dataset.from_tensor_slices(np.int64([0, 1, 5, 3, 4, 7, 2]))
    for cycle, block in [(3, 2), (2, 3), (4, 3), (9, 2)]:
        for order in lengths, lengths.shuffle(7, cycle):
            runs = experimental.parallel_interleave(lambda n: Dataset.from_tensors(n).repeat(n), cycle, block)
            print(elements(order.apply(runs)))


def case_cardinality():
    n = Dataset.range(10)
    datasets = [
        n.batch(3),
        n.repeat(),
        n.filter(lambda x: x > 0),
        n.repeat().take(4),
        n.skip(4),
        n.window(4, 3),
    ]
    datasets += [Dataset.zip((n, n.repeat())), n.concatenate(n), n.map(tf.abs).shuffle(2).repeat(2)]
    print(evaluated(tuple(experimental.cardinality(dataset) for dataset in datasets)))


def case_sparse_elements():
    matrix = tf.SparseTensor([[0, 1], [2, 0], [2, 2]], ["a", "b", "c"], [3, 4])
    rows = Dataset.from_tensor_slices((matrix, [1, 2, 3]))
    print(rows.batch(2), rows.output_classes[0].__name__, elements(rows.batch(2)))
    print(
        elements(rows.batch(2).apply(experimental.unbatch()).map(lambda row, n: tf.sparse.to_dense(row, "")))
    )
    print(rows.make_one_shot_iterator().get_next()[0].shape)
    print(elements(Dataset.from_sparse_tensor_slices(matrix)))
    ramps = Dataset.range(1, 4).map(tf.range)
    print(elements(ramps.apply(experimental.dense_to_sparse_batch(2, [None]))))
    print(elements(ramps.apply(experimental.dense_to_sparse_batch(2, [2]))))


def case_a_bad_element_and_its_batch():
    numbers = Dataset.from_tensor_slices(list("1x3456")).map(tf.string_to_number)
    for dataset in [numbers.batch(3), numbers.take(9).batch(3), numbers.take(3), numbers.prefetch(2)]:
        print(elements(dataset))
    print(elements(numbers.apply(experimental.ignore_errors()).shuffle(3, 1).batch(2)))


def case_optionals():
    optional = experimental.get_next_as_optional(Dataset.range(2).make_one_shot_iterator())
    value = tf.cond(optional.has_value(), optional.get_value, lambda: np.int64(-1))
    with tf.Session() as sess:
        print([sess.run(value).tolist() for _ in range(3)])
    print(evaluated(experimental.Optional.from_value({"a": 1}).get_value()))
    raises(
        "none", lambda: evaluated(experimental.Optional.none_from_structure(tf.TensorSpec([])).get_value())
    )


def case_variables_in_functions():
    reference, resource = tf.Variable(1), tf.Variable(1, use_resource=True)
    iterator = Dataset.range(3).map(lambda n: (reference + 0, resource + 0)).make_initializable_iterator()
    element, bump = iterator.get_next(), [reference.assign_add(1), resource.assign_add(1)]
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(iterator.initializer)
        sess.run(bump)
        print(plain(sess.run(element)))

    def count(n):
        resource.assign_add(1)
        return resource.read_value()

    print(elements(Dataset.range(3).map(count)))
    print(elements(Dataset.range(2).map(lambda n: tf.get_variable("made", initializer=5) * 2)))
    raises("one shot", Dataset.range(3).map(count).make_one_shot_iterator, "stateful")


def case_python_control_flow():
    limit = 3

    def sign_word(n):
        if n < 2:
            return "small"
        elif n > limit and not n > 4:
            return "four"
        else:
            return "other"

    def steps(n, verbose=False):
        count, scale = 0, 1
        if verbose:
            scale = 100
        while n > 1:
            if tf.equal(n % 2, 0):
                half = n // 2
                n = half
            else:
                n = 3 * n + 1
            count += scale
        return count

    numbers = Dataset.range(1, 7)
    print(elements(numbers.map(lambda n: sign_word(n)).batch(4)))
    print(elements(numbers.map(steps)))
    print(elements(numbers.filter(lambda n: n < 2 or n > 4)))
    print(elements(numbers.map(lambda n: n if n > limit else -n).batch(6)))


def case_contrib_spellings():
    data, numbers = tf.contrib.data, Dataset.range(5)
    for transformation in [
        data.batch_and_drop_remainder(2),
        data.padded_batch_and_drop_remainder(2, []),
        data.map_and_batch(lambda n: n + 1, 2, num_parallel_batches=2),
        data.enumerate_dataset(3),
        data.assert_element_shape(tf.TensorShape([])),
    ]:
        dataset = numbers.apply(transformation)
        print(dataset, elements(dataset))


def case_get_next_in_a_loop():
    iterator = Dataset.range(1, 7).make_one_shot_iterator()
    _, total = tf.while_loop(
        lambda i, _: i < 3, lambda i, total: (i + 1, total + iterator.get_next()), [0, np.int64(0)]
    )
    with tf.Session() as sess:
        print(drain(sess, total))


def case_saving_an_iterator():
    iterator = Dataset.range(6).shuffle(3, 1).make_one_shot_iterator()
    element, saver = iterator.get_next(), tf.train.Saver([experimental.make_saveable_from_iterator(iterator)])
    with tf.Session() as sess:
        sess.run(element)
        saver.save(sess, "./position")
        print(drain(sess, element))
    with tf.Session() as sess:
        saver.restore(sess, "./position")
        print(drain(sess, element))


def case_a_function_fails_or_ends_its_dataset():
    def checked(n):
        tf.Assert(tf.not_equal(n, 1), [n])
        return n

    def until_two(n):
        if n == 2:
            raise StopIteration
        return n

    print(elements(Dataset.range(3).map(checked)))
    print(elements(Dataset.range(5).map(lambda n: tf.py_func(until_two, [n], tf.int64))))
    print(elements(Dataset.range(3).map(lambda n: (n, tf.cond(n > 0, lambda: 6 // n, lambda: n))).batch(3)))
    print(elements(Dataset.from_generator(lambda: [b"a\0", "\u00e9", ""], tf.string).batch(2)))
    print(elements(Dataset.from_generator(lambda: [np.array(["a", "bc"])], tf.string, [None])))
    print(elements(Dataset.from_tensors((np.float16(1), True, 1j, np.uint16(3))).repeat(2).batch(2)))
