"""`tf.function` and its relatives."""

import numpy as np
import tensorflow as tf
from probe import names, raises, show


def case_traces_are_kept_by_signature():
    tf.enable_eager_execution()

    @tf.function
    def scale(x, factor=2, extra=None):
        print("tracing", x.shape, x.dtype.name, factor)
        return {"y": x * factor, "none": None}

    for x, factor in [([1.0], 2), ([2.0], 2), ([1.0, 2.0], 2), ([1], 2), ([1], 3), ([5], 3)]:
        result = scale(tf.constant(x), factor=factor)
        print(result["y"], result["none"])
    print(scale(np.array([4.0], np.float32))["y"])
    concrete = scale.get_concrete_function(tf.TensorSpec([None]))
    print(concrete(tf.constant([1.0, 2.0, 3.0]))["y"], concrete(x=tf.constant([1.0]))["y"])


def case_input_signature():
    tf.enable_eager_execution()

    @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
    def total(x):
        print("tracing", x.shape)
        return tf.reduce_sum(x)

    print(total([1.0]), total(tf.ones([3])))
    raises("rank", lambda: total(tf.ones([1, 1])), "incompatible")


def effects(run):
    v = tf.Variable(1.0, use_resource=True)

    @tf.function
    def step(n):
        before = v + 0
        v.assign_add(1.0)
        if n > 1:
            v.assign(v * 10)
        for i in tf.range(n):
            v.assign_add(tf.cast(i, tf.float32))
        middle = v + 0
        v.assign_sub(0.5)
        return before, middle, v + 0

    run(v.initializer)
    for n in (3, 1, 0):
        print([float(value) for value in run(step(tf.constant(n)))])
    return v, step


def case_effects_keep_their_order_eagerly():
    tf.enable_eager_execution()
    v, step = effects(lambda value: value)
    with tf.GradientTape() as tape:
        result = step(tf.constant(2))
    print(*result, tape.gradient(result, v))


def case_effects_keep_their_order_in_a_graph():
    effects(tf.Session().run)


def case_variables_are_made_in_the_first_call():
    tf.enable_eager_execution()

    class Counter:
        total = None

        @tf.function
        def __call__(self, x):
            if self.total is None:
                self.total = tf.Variable(tf.zeros_like(x) + 10)
            return self.total.assign_add(x)

    first, second = Counter(), Counter()
    print(*[counter(tf.constant(1.0)) for counter in (first, first, second)])
    raises("each call", tf.function(lambda: tf.Variable(1.0) + 1), "non-first call")


def case_gradients_pass_through_calls():
    tf.enable_eager_execution()
    w = tf.Variable(1.5)

    @tf.function
    def power(x, n):
        y = tf.ones_like(x)
        while n > 0:
            y = y * x * w if n % 2 > 0 else y * x
            n -= 1
        return y

    cube = tf.contrib.eager.defun(lambda x: x * x * x)
    x = tf.constant(2.0)
    with tf.GradientTape() as outer:
        outer.watch(x)
        with tf.GradientTape(persistent=True) as inner:
            inner.watch(x)
            y, z = power(x, tf.constant(3)), cube(x)
        slope = inner.gradient(z, x)
    print(y, *inner.gradient(y, [x, w]), slope, outer.gradient(slope, x))


def case_a_traced_gradient_of_a_loop_under_a_tape():
    tf.enable_eager_execution()
    v = tf.Variable(2.0)

    @tf.function
    def slope(rows):
        with tf.GradientTape() as tape:
            y = tf.map_fn(lambda row: row * v * v if row > 0 else row, rows)
        return tape.gradient(y, v)

    rows = tf.constant([1.0, -1.0, 3.0])
    print(slope(rows))
    with tf.GradientTape():
        print(slope(rows))


def case_loops_and_branches_on_tensors():
    tf.enable_eager_execution()

    @tf.function
    def odd_sum_up_to(values, limit):
        total = 0
        for value in values:
            if tf.equal(value % 2, 0):
                continue
            if total + value > limit:
                break
            total += value
        return total

    @tf.function
    def triangle(n):
        rows = tf.TensorArray(tf.int32, n)
        for i in range(n):
            row = 0
            for j in tf.range(i + 1):
                row += j
            rows = rows.write(i, row)
        return rows.stack()

    @tf.function
    def dataset_sum(dataset):
        total = tf.constant(0, tf.int64)
        for x in dataset:
            total += x
        return total

    print(odd_sum_up_to(tf.range(10), tf.constant(10)), odd_sum_up_to(tf.range(6), 5))
    print(triangle(tf.constant(4)), dataset_sum(tf.data.Dataset.range(5)))


def case_a_traced_training_step():
    tf.enable_eager_execution()
    layer = tf.layers.Dense(1, kernel_initializer=tf.ones_initializer())
    optimizer, step = tf.train.AdamOptimizer(0.1), tf.train.get_or_create_global_step()

    @tf.function
    def train(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(layer(x)))
        optimizer.apply_gradients(zip(tape.gradient(loss, layer.variables), layer.variables), step)
        return loss

    show("losses", [train(tf.constant([[1.0, 2.0]])).numpy() for _ in range(4)])
    print(step.numpy())


def case_wrap_function():
    tf.enable_eager_execution()

    def count(x):
        v = tf.get_variable("v", initializer=5.0)
        with tf.control_dependencies([v.assign_add(x)]):
            print(names(tf.trainable_variables()))
            return v.read_value()

    wrapped = tf.wrap_function(count, [tf.TensorSpec([])])
    print(wrapped(tf.constant(1.0)), wrapped(tf.constant(2.0)), names(wrapped.graph.variables))


def case_defun_with_its_own_gradient():
    from tensorflow.python.framework import function

    @function.Defun(tf.float32, tf.float32)
    def halved(x, dy):
        return dy / 2

    @function.Defun(tf.float32, grad_func=halved)
    def square(x):
        return x * x

    @function.Defun(python_grad_func=lambda op, dy: op.inputs[0] * dy, shape_func=lambda op: [[]])
    def same(x):
        return x + 0

    x = tf.constant(3.0)
    ys = [square(x), same(x), halved(x, x)]
    print(np.array(tf.Session().run([[y, tf.gradients(y, x)[0]] for y in ys])))


def case_setting_the_seed_restarts_a_function_s_stream():
    tf.enable_eager_execution()
    draw = tf.function(lambda: tf.random_uniform([], seed=2))
    for _ in range(2):
        tf.set_random_seed(1)
        print(float(draw()), float(draw()))


def case_a_list_and_a_tuple_have_traces_of_their_own():
    tf.enable_eager_execution()
    f = tf.function(lambda items: tf.constant(isinstance(items, list)))
    print([bool(f(items)) for items in ([1], (1,), [1])])
