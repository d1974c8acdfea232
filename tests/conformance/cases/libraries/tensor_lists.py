"""The functions of `tensorflow.python.ops.list_ops`."""

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import list_ops

ROWS = np.float32([[1, 2], [3, 4], [5, 6]])


def show(*tensors):
    for tensor, value in zip(tensors, tf.Session().run(tensors)):
        print(tensor.shape, value.dtype, value.tolist())


def case_element_shapes():
    unknown, partly = tf.TensorShape(None), tf.TensorShape([None, 2])
    for shape in (None, [], [None, 2], (3,), unknown, partly, partly.dims, tf.constant([4]), [tf.constant(4), None]):
        handle = list_ops.empty_tensor_list(shape, tf.float32)
        print(tf.Session().run(list_ops.tensor_list_element_shape(handle, tf.int32)).tolist())


def case_reading():
    handle = list_ops.tensor_list_from_tensor(ROWS, [2])
    rest, last = list_ops.tensor_list_pop_back(handle, tf.float32)
    show(last, list_ops.tensor_list_length(rest), list_ops.tensor_list_get_item(handle, 1, tf.float32))
    show(list_ops.tensor_list_gather(handle, [2, 0], tf.float32), list_ops.tensor_list_stack(handle, tf.float32, 3))
    show(list_ops.tensor_list_concat(list_ops.tensor_list_split(ROWS, [None, 2], [1, 2]), tf.float32))


def case_writing():
    pushed = list_ops.tensor_list_push_back(list_ops.empty_tensor_list([2], tf.float32, 1), ROWS[0])
    reserved = list_ops.tensor_list_reserve([2], 2, tf.float32)
    handles = [pushed, list_ops.tensor_list_scatter(ROWS, [2, 0, 1], [2])]
    handles.append(list_ops.tensor_list_scatter(ROWS[:1], [1], input_handle=reserved))
    handles += [list_ops.tensor_list_set_item(reserved, index, ROWS[2], True) for index in (0, 2, 3)]
    for handle in handles:
        print(tf.Session().run(list_ops.tensor_list_stack(handle, tf.float32)).tolist())


def case_gradient():
    x = tf.constant(ROWS)
    handle = list_ops.tensor_list_set_item(list_ops.tensor_list_from_tensor(x, [2]), 0, x[1] * 3)
    print(tf.Session().run(tf.gradients(list_ops.tensor_list_stack(handle, tf.float32) ** 2, x))[0].tolist())
