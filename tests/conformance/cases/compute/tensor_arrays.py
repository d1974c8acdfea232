"""TensorArray: its operations, its run-time rules and its gradients."""

import tensorflow as tf
from probe import raises, show


def array(size=3, **options):
    return tf.TensorArray(tf.float32, size, **options)


def hidden(value):
    return tf.placeholder_with_default(value, None)


def run(fetch):
    with tf.Session() as sess:
        return sess.run(fetch)


def report(**tensors):
    for label, tensor in tensors.items():
        print(label, None if tensor.shape.ndims is None else tensor.shape.as_list())
        show(label, run(tensor))


def case_unwritten_elements_are_zeros_if_their_shape_is_known():
    report(declared=array(element_shape=[2]).read(0), inferred=array().write(0, [1.0, 2.0]).stack())
    report(seen_in_the_run=array().write(0, hidden([1.0, 2.0])).read(1))
    raises("unknown", lambda: run(array().read(0)), "Could not read from TensorArray index 0")
    raises("not inferred", lambda: run(array(infer_shape=False).write(0, [1.0]).read(1)), "not fully defined")


def case_each_element_is_written_once_and_read_once():
    raises("written twice", lambda: run(array().write(0, 1.0).write(0, 1.0).flow), "already been written")
    raises("read twice", lambda: run(array().unstack([1.0, 2, 3]).gather([0, 0])), "cleared after a previous read")
    report(kept=array(clear_after_read=False).unstack([1.0, 2, 3]).gather([0, 0]))


def case_indices_and_sizes_are_checked():
    raises("write past the end", lambda: run(array().write(3, 1.0).flow), "not resizeable")
    raises("write before the start", lambda: run(array(dynamic_size=True).write(-1, 1.0).flow))
    raises("read past the end", lambda: run(array().read(5)), "Tried to read from index 5")
    raises("too many rows", lambda: run(array(2).unstack([1.0, 2, 3]).flow), "Max scatter index")
    raises("negative size", lambda: run(array(-1).size()), "Size should be >= 0")
    raises("no size", lambda: tf.TensorArray(tf.float32), "Size must be provided")
    raises("lengths", lambda: run(array(2).split([1.0, 2, 3], [1, 1]).flow), "sum of lengths")
    report(grown=array(1, dynamic_size=True).scatter([3, 0], [1.0, 2.0]).stack())


def case_shapes_must_agree_unless_inference_is_off():
    raises("static", lambda: array().write(0, [1.0]).write(1, [1.0, 2]), "Inconsistent shapes")
    raises("in a run", lambda: run(array().write(0, hidden([1.0])).write(1, hidden([1.0, 2])).flow), "infer_shape")
    ragged = array(2, infer_shape=False).write(0, [1.0]).write(1, [1.0, 2])
    report(joined=ragged.concat())
    raises("stacked", lambda: run(ragged.stack()), "inconsistent shapes")
    raises("scalars", lambda: run(array(1).write(0, 1.0).concat()), "requires at least vectors")
    raises("empty", lambda: run(array(0).stack()), "size zero")
    report(empty=array(0, element_shape=[2, 3]).concat())


def case_gradients_add_up_over_reads_and_are_zero_for_unread_elements():
    x = tf.constant([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
    rows = array(clear_after_read=False).unstack(x)
    y = rows.read(0) * rows.read(0) + rows.gather([2, 0])
    first = tf.gradients(y, x)[0]
    both = tf.stack([first, tf.gradients(y * y, x)[0]])
    report(both=both)
    pieces = array(2, infer_shape=False).split(x, [1, 2])
    report(split=tf.gradients(pieces.read(1) ** 2, x)[0])


def case_a_handle_and_a_flow_give_the_same_array():
    written = array().write(1, 5.0).identity()
    again = tf.TensorArray(tf.float32, handle=written.handle, flow=written.flow)
    value = again.read(1)
    with tf.control_dependencies([value]):
        closed = again.close()
    show("value", run([value, closed])[0])
    report(gradient=written.grad("a").write(1, 2.0).write(1, 3.0).read(1))
