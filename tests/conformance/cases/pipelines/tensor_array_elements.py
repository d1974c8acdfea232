"""A TensorArray as an element of a dataset, and the helpers with which datasets are tested."""

import unittest

import tensorflow as tf
from absl.testing import parameterized
from probe import raises
from tensorflow.python.data.kernel_tests import test_base
from tensorflow.python.framework import combinations


def counting(count):
    count = tf.cast(count, tf.int32)
    return tf.TensorArray(tf.int32, count, element_shape=()).unstack(tf.range(count) * 10)


def read_all(dataset, use=lambda element: element):
    iterator = tf.data.make_initializable_iterator(dataset)
    fetches, found = use(iterator.get_next()), []
    with tf.Session() as session:
        session.run(iterator.initializer)
        try:
            while True:
                found.append(tf.nest.map_structure(lambda array: array.tolist(), session.run(fetches)))
        except tf.errors.OutOfRangeError:
            return found


def case_arrays_pass_through_stages():
    arrays = tf.data.Dataset.range(1, 4).map(counting)
    print(type(arrays.element_spec).__name__, arrays.output_types, arrays.output_classes.__name__)
    print(read_all(arrays, lambda array: (array.size(), array.stack(), array.read(0))))
    print(read_all(arrays.map(lambda array: array.write(0, 7)).cache().repeat(2), lambda array: array.stack()))
    print(read_all(arrays.flat_map(lambda array: tf.data.Dataset.from_tensor_slices(array.stack()))))
    print(read_all(arrays.skip(1).map(lambda array: array.gather([1, 0]))))


def case_from_tensors():
    array = tf.TensorArray(tf.float32, 2, element_shape=[2]).unstack([[1.0, 2.0], [3.0, 4.0]])
    print(read_all(tf.data.Dataset.from_tensors({"a": array}), lambda element: element["a"].concat()))


def case_elements_of_different_shapes():
    def uneven(count):
        array = tf.TensorArray(tf.int64, 2, infer_shape=False)
        return array.write(0, tf.range(count)).write(1, tf.range(count + 1))

    print(read_all(tf.data.Dataset.range(1, 3).map(uneven).map(lambda array: (array.read(0), array.read(1)))))


def case_as_the_state_of_a_scan():
    def step(array, x):
        array = array.write(array.size(), x)
        return array, array.stack()

    empty = tf.TensorArray(tf.int64, 0, dynamic_size=True, element_shape=())
    print(read_all(tf.data.Dataset.range(5, 8).apply(tf.data.experimental.scan(empty, step))))


def case_in_a_loop_of_a_function():
    def doubled(array):
        body = lambda i, array: (i + 1, array.write(i, array.read(i) * 2))
        return tf.while_loop(lambda i, array: i < array.size(), body, (0, array))[1].stack()

    print(read_all(tf.data.Dataset.range(2, 4).map(counting).map(doubled)))


def case_eagerly():
    tf.enable_eager_execution()
    for array in tf.data.Dataset.range(1, 3).map(counting):
        print(isinstance(array, tf.TensorArray), array.stack().numpy().tolist())
    array = tf.TensorArray(tf.float32, 2, element_shape=()).unstack([1.0, 2.0])
    print([each.stack().numpy().tolist() for each in tf.data.Dataset.from_tensors(array)])


def case_the_spec():
    spec = tf.TensorArraySpec([None], tf.int32)
    for array in tf.TensorArray(tf.int32, 1, element_shape=[3]), tf.TensorArray(tf.int32, 1, element_shape=()):
        print(spec.is_compatible_with(array), spec.is_compatible_with(tf.TensorArraySpec.from_value(array)))
    print(spec.most_specific_compatible_type(tf.TensorArraySpec([2], tf.int32)).is_compatible_with(spec))
    raises("refused", lambda: tf.TensorArraySpec.from_value(3))


def outcomes(case):
    for name in unittest.TestLoader().getTestCaseNames(case):
        result = case(name).run()
        if name != "test_session":
            print(name, "skipped" if result.skipped else result.wasSuccessful())


def case_combinations():
    class Mixes(tf.test.TestCase, parameterized.TestCase):
        @combinations.generate(
            combinations.times(
                test_base.default_test_combinations(),
                combinations.combine(row_size=[1, 2], make=combinations.NamedObject("ones", tf.ones)),
            )
        )
        def test(self, mode, make, row_size):
            self.assertEqual(tf.executing_eagerly(), mode == "eager")
            self.assertAllEqual(make([row_size]), [1.0])

    outcomes(Mixes)
    raises("refused", lambda: combinations.times(combinations.combine(a=1), combinations.combine(a=2)))


def case_assertions_about_datasets():
    numbers = tf.data.Dataset.range

    class Claims(test_base.DatasetTestBase):
        def test_all(self):
            self.assertDatasetProduces(numbers(3), [0, 1, 2], num_test_iterations=2)

        def test_any_order(self):
            self.assertDatasetProduces(numbers(3), [2, 0, 1], assert_items_equal=True)

        def test_other_order(self):
            self.assertDatasetProduces(numbers(3), [2, 0, 1])

        def test_too_few(self):
            self.assertDatasetProduces(numbers(3), [0, 1])

        def test_too_many(self):
            self.assertDatasetProduces(numbers(1), [0, 1])

        def test_error(self):
            self.assertDatasetProduces(numbers(0, 1, 0), expected_error=(tf.errors.InvalidArgumentError, ""))

        def test_no_error(self):
            self.assertDatasetProduces(numbers(1), expected_error=(tf.errors.InvalidArgumentError, ""))

        def test_equal(self):
            self.assertDatasetsEqual(numbers(2), numbers(5).take(2))

        def test_structured(self):
            self.assertDatasetProduces(self.structuredDataset((None, (None,)), [1]), [([0], ([0],))])

        def test_unequal(self):
            self.assertDatasetsEqual(numbers(2), numbers(1, 3))

    outcomes(Claims)
