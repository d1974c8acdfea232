"""Eager tensors, variables, control flow, seeds and tapes."""

import copy
import gc
import threading
import weakref

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def case_tensors_act_like_arrays():
    tf.enable_eager_execution()
    x = tf.constant([[1, 2], [3, 4]])
    print(x, tf.constant("a"), tf.constant(["a"]), tf.constant(1.5), repr(x).split(",", 1)[1])
    print([row.numpy().tolist() for row in x], int(x[1, 0]), [5, 6, 7][x[0, 0]], "{:.2f}".format(x[0, 0] / 3))
    print(np.sum(x), np.asarray(x).dtype, type(x[0, 0].numpy()).__name__, x.ndim, list(range(x[0, 1])))
    x.numpy()[0, 0] = 9
    print(x + np.ones([2], np.int32), tf.constant(x), copy.deepcopy(x), tf.zeros(tf.shape(x)))
    for attempt in (
        lambda: len(x[0, 0]),
        lambda: bool(x),
        lambda: x.op,
        lambda: x[5],
        lambda: x + [1, 2, 3],
        lambda: x + 1.5,
        lambda: tf.reshape(x, [3]),
        lambda: tf.matmul(x[0], x[0]),
        lambda: tf.concat([x, x[0]], 0),
        lambda: tf.sqrt(x),
        lambda: x.set_shape([3]),
        lambda: tf.assert_equal(1, 2),
        tf.summary.merge_all,
        tf.train.Saver,
    ):
        raises("refused", attempt)
    print(tf.group(x), tf.no_op(), tf.Assert(True, [1.0]), tf.global_variables_initializer())


def case_variables_hold_their_values():
    tf.enable_eager_execution()
    v = tf.Variable([1.0, 2.0], name="v")
    before = v.read_value()
    print(v, v.assign_add([1.0, 1.0]), before, tf.global_variables(), v.initializer)
    print(tf.scatter_update(v, [0], [7.0]).numpy(), v[1].assign(0.0).numpy(), float(v[0]), copy.deepcopy(v))
    raises("shape", lambda v=v: v.assign([1.0]))
    print(tf.get_variable("w", []) is tf.get_variable("w", []), tf.Variable(1, name="v").name)
    gone = weakref.ref(v)
    del v
    gc.collect()
    print(gone())


def case_other_threads_and_sessions():
    tf.enable_eager_execution()
    thread = threading.Thread(target=lambda: print(tf.constant(2) * 3))
    thread.start()
    thread.join()
    with tf.Session() as sess:
        print(tf.executing_eagerly(), sess.run(tf.constant(2) * 3))


def case_control_flow_is_python():
    tf.enable_eager_execution()
    x = tf.constant([1.0, 2.0, 3.0])
    print(
        tf.cond(x[0] > 0, lambda: "yes", lambda: 1 / 0), tf.while_loop(lambda i: i < 3, lambda i: i + 1, [0])
    )
    print(*tf.while_loop(lambda i, s: True, lambda i, s: [i + 1, s + i], [0, 0], maximum_iterations=4))
    print(tf.case([(x[0] > 1, lambda: x[0]), (x[1] > 1, lambda: x[1])], default=lambda: x[2]))
    print(tf.switch_case(tf.constant(1), [lambda: x[0], lambda: x[1]]), tf.foldl(tf.add, x))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(x)
        array = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        for i in range(3):
            array = array.write(i, x[i] ** i)
        results = [array.stack(), tf.map_fn(tf.square, x), tf.scan(tf.multiply, x)]
    for result in results * 2:
        print(result, tape.gradient(result, x))
    print(
        tf.py_func(np.square, [x], tf.float32), tf.py_function(lambda a: a.numpy() * 2, [x], [tf.float32])[0]
    )


def case_seeded_numbers():
    tf.enable_eager_execution()
    for _ in range(2):
        tf.set_random_seed(5)
        show("uniform", tf.random_uniform([3]).numpy())
        show("normal", tf.random_normal([3]).numpy())
        show("op seed", [tf.random_uniform([], seed=1).numpy() for _ in range(3)])
        show("dropout", tf.nn.dropout(tf.ones([6]), rate=0.5).numpy())
        show("shuffle", tf.random_shuffle(tf.range(5)).numpy())
        show("variable", tf.get_variable("w", [2, 2]).numpy())


def case_tape_controls():
    tf.enable_eager_execution()
    x, v = tf.constant(3.0), tf.Variable(2.0)
    with tf.GradientTape(watch_accessed_variables=False) as tape:
        tape.watch(x)
        y = x * x * v
        with tape.stop_recording():
            z = x * x
        total = y + z + tf.stop_gradient(x)
    print(*tape.gradient(total, [x, v]))
    with tf.GradientTape() as tape:
        early = v * v
        tape.reset()
        late = early * v
        raises("twice", tape.__enter__)
        raises("number", lambda: tape.watch(1.0))
    print(tape.gradient(late, v))


def jacobians(run):
    x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    unused = tf.constant([1.0])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch([x, unused])
        y = tf.matmul(x * x, [[1.0, 0.0, 2.0], [0.0, 1.0, 3.0]])
    full, batch = tape.jacobian(y, x), tape.batch_jacobian(y, x)
    print(full.shape, batch.shape, tape.jacobian(y, unused))
    show("jacobian", run(full))
    show("batch", run(batch))


def case_jacobians_in_a_graph():
    jacobians(tf.Session().run)


def case_jacobians_eagerly():
    tf.enable_eager_execution()
    jacobians(np.asarray)


def case_custom_gradients():
    tf.enable_eager_execution()
    w, x = tf.Variable(2.0, name="w"), tf.constant(3.0)

    @tf.custom_gradient
    def scaled(x, factor=1.0):
        def gradient(dy, variables=None):
            print(names(variables))
            return dy * factor, [dy * 100]

        return x * w, gradient

    with tf.GradientTape() as tape:
        tape.watch(x)
        y = scaled(x, factor=7.0) + tf.recompute_grad(lambda a: a * a * w)(x)
    print(*tape.gradient(y, [x, w]))


def case_py_function_in_a_graph():
    def huber(x, limit):
        return x * x if abs(x) <= limit else limit * (2 * abs(x) - limit)

    x = tf.placeholder(tf.float32, [])
    y = tf.py_function(huber, [x, 1.0], tf.float32)
    rows = tf.constant([0.5, 3.0])
    mapped = tf.map_fn(lambda row: tf.py_function(huber, [row, 1.0], tf.float32), rows)
    with tf.Session() as sess:
        print(y.name, [sess.run([y, tf.gradients(y, x)[0]], {x: value})[1].item() for value in (0.25, -3.0)])
        print(sess.run(mapped))


def case_modules_find_their_variables():
    tf.enable_eager_execution()

    class MLPBlock(tf.Module):
        def __init__(self, inner=None):
            super().__init__()
            self.inner = inner
            with self.name_scope:
                self.w = {"b": tf.Variable(1.0, name="b"), "a": tf.Variable(2, trainable=False, name="a")}

        @tf.Module.with_name_scope
        def grow(self):
            self.extra = [tf.Variable(0.0, name="extra")]

    outer = MLPBlock(MLPBlock())
    outer.grow()
    print(outer.name, names(outer.variables), names(outer.trainable_variables), len(outer.submodules))
    raises("name", lambda: tf.Module("a b"))


def case_constants_fill_a_shape_only_from_one_value():
    tf.enable_eager_execution()

    class Pair:
        def __len__(self):
            return 2

        def __getitem__(self, key):
            return {"a": 1, "b": 3}[key]

        def __iter__(self):
            return iter([1, 3])

    print(tf.constant(7, shape=[3]).numpy(), tf.constant([1, 2], shape=[2, 1]).shape, tf.constant(Pair()).numpy())
    raises("too few", lambda: tf.constant([1, 2], shape=[3]))
    raises("too many", lambda: tf.constant([1, 2], shape=[1]))
    raises("sizes in a matrix", lambda: tf.fill([[1, 1], [2, 3]], 1.0))
    raises("too large", lambda: tf.constant(10 ** 310, tf.float64))
