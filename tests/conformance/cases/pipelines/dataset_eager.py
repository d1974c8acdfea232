"""tf.data in eager execution."""

import tensorflow as tf
from probe import raises

Dataset = tf.data.Dataset


def values(dataset):
    return [[part.numpy().tolist() for part in tf.nest.flatten(element)] for element in dataset]


def case_each_loop_starts_again():
    tf.enable_eager_execution()
    dataset = Dataset.from_tensor_slices(([1, 2, 3], [0.5, 1.5, 2.5])).shuffle(3, 1).batch(2).prefetch(1)
    print(values(dataset), values(dataset))
    print([values(window) for window in Dataset.range(3).window(2)])
    print(Dataset.range(4).reduce(0, lambda count, _: count + 1).numpy())


def case_functions_capture_variables_and_tensors():
    tf.enable_eager_execution()
    scale, offset = tf.Variable(2), tf.constant(3)
    dataset = Dataset.from_generator(lambda: range(3), tf.int32).map(lambda n: n * scale + offset)
    print(values(dataset))
    scale.assign(10)
    print(values(dataset))


def case_iterators():
    tf.enable_eager_execution()
    iterator = Dataset.range(2).make_one_shot_iterator()
    print(iterator.get_next().numpy(), next(iterator).numpy())
    raises("next", lambda: next(iterator))
    raises("get_next", iterator.get_next)
    raises("initializable", Dataset.range(2).make_initializable_iterator)
