"""A run for which the compiler guessed wrong is repeated in Python, and nothing happens twice."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf


def after(ops, tensor):
    with tf.control_dependencies(ops):
        return tf.identity(tensor)


def test_an_element_is_dequeued_once(always, latest, session):
    lengths = [2, 2, 2, 5, 1, 3]
    numbers = tf.data.Dataset.from_tensor_slices(lengths).map(tf.range).make_one_shot_iterator().get_next()
    total = tf.reduce_sum(numbers * 2)
    assert [session.run(total) for _ in lengths] == [2, 2, 2, 20, 0, 6]
    assert latest(session).misses == 1
    with pytest.raises(tf.errors.OutOfRangeError, match="IteratorGetNext"):
        session.run(total)


def test_a_python_function_is_called_once(always, latest, session):
    calls = []
    values = tf.py_func(lambda: calls.append(1) or np.ones(len(calls) // 3 + 1, "float32"), [], tf.float32)
    total = tf.reduce_sum(values + 1)
    assert [session.run(total) for _ in range(6)] == [2, 2, 4, 4, 4, 6]
    assert latest(session).misses == 1


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("draw", [tf.random_uniform, tf.truncated_normal])
def test_writes_and_draws_are_taken_back(compiled, draw, use_resource):
    total = tf.Variable(tf.zeros([3]), use_resource=use_resource)
    count = tf.Variable(0, use_resource=use_resource)
    turn = after([total.assign_add(draw([3], seed=1))], count.assign_add(1))
    outcome = compiled([tf.cond(turn < 3, lambda: total * 2, lambda: total * 3)], [None] * 5)
    assert outcome.misses == 1


def test_a_size_that_starts_to_broadcast(compiled):
    x, y = (tf.placeholder(tf.float32, [None, 2]) for _ in range(2))
    feeds = [{x: np.ones((a, 2)), y: np.full((b, 2), 3)} for a, b in [(2, 2), (3, 3), (1, 4), (4, 1), (5, 5)]]
    assert compiled(tf.gradients(x * y, [x, y]), feeds).is_whole


def test_a_batch_of_one_among_others_is_no_miss(compiled):
    # With a known rank, a rewrite would settle the axes beforehand.
    x, bias = tf.placeholder(tf.float32), tf.Variable([1.0, 2, 3])
    y = (x - tf.reduce_mean(x, 1, keepdims=True)) ** 2 * bias
    feeds = [{x: np.arange(rows * 3).reshape(rows, 3)} for rows in (4, 2, 1, 5, 1)]
    assert compiled(tf.gradients(y, [x, bias]), feeds).misses == 1
    axes = tf.raw_ops.BroadcastGradientArgs(s0=tf.shape(x), s1=tf.shape(bias))
    compiled([axes[0], tf.reduce_sum(x, axes[0])], feeds)


def test_a_counter_that_overflows_wraps_around(compiled):
    x = tf.placeholder(tf.int32, [])
    assert compiled(
        [x * 65537 + 1 > 0, x * 65537], [{x: value} for value in (3, 40_000, -(2**31), 7)]
    ).is_whole


def test_a_plan_that_keeps_missing_goes_back_to_python(always, latest, session):
    x, y = (tf.placeholder(tf.float32, [None]) for _ in range(2))
    total = tf.reduce_sum(x * y)
    for size in range(2, 40):
        sizes = (1, size) if size % 2 else (size, 1)
        assert session.run(total, {x: np.ones(sizes[0]), y: np.ones(sizes[1])}) == size
    assert "wrong" in latest(session).native.refusal


def test_threads_that_miss_together_compile_once(always, latest, session):
    x, barrier = tf.placeholder(tf.float32, [None]), threading.Barrier(20)
    total = tf.reduce_sum(tf.py_func(lambda x: (barrier.wait(), x)[1], [x], tf.float32) * 2)
    with ThreadPoolExecutor(barrier.parties) as pool:
        for size in 2, 3, 4:
            totals = pool.map(session.run, [total] * barrier.parties, [{x: np.ones(size)}] * barrier.parties)
            assert set(totals) == {2 * size}
    outcome = latest(session)
    assert (outcome.native.refusal, outcome.native.compilations) == (None, 2)


def test_a_histogram_of_no_values_is_no_miss(compiled):
    x = tf.placeholder(tf.float32, [None])
    outcome = compiled(tf.summary.histogram("h", x), [{x: np.ones(size)} for size in (0, 3, 0, 0)])
    assert (outcome.misses, outcome.count("_tally")) == (1, 1)


@pytest.mark.parametrize(
    "reader",
    [lambda x, weights: tf.matmul(x, weights), lambda _, weights: tf.summary.histogram("h", weights)],
    ids=["one-hot product", "histogram"],
)
def test_a_large_write_keeps_what_follows_it_from_guessing(compiled, reader):
    x, weights = tf.placeholder(tf.float32, [32, 2000]), tf.Variable(tf.ones([2000, 512]))
    outcome = compiled(reader(x, weights.assign(weights * 2)), [{x: np.eye(32, 2000)}])
    assert outcome.native.refusal is None and outcome.count("_tally") == outcome.count("check_finite") == 0


BAD = {
    "gather": (lambda x, i: tf.gather(x, i), [1, 4], "is not in"),
    "gather_nd": (lambda x, i: tf.gather_nd(x, i[None]), [1, -1], "does not index"),
    "labels": (
        lambda x, i: tf.nn.sparse_softmax_cross_entropy_with_logits(labels=i, logits=x[:2]),
        [0, 3],
        "label",
    ),
    "segments": (lambda x, i: tf.unsorted_segment_sum(x[:2], i, 3), [0, 3], "out of range"),
    "reshape": (lambda x, i: tf.reshape(x[:2, :1], i), [2**31 - 1, 5], "eshape"),
    "fill": (lambda x, i: tf.fill(i, x[0, 0]), [-1, 2], ">= 0"),
    "slice": (lambda x, i: tf.slice(x, i, [2, 1]), [3, 0], "Expected size"),
    "index": (lambda x, i: x[i[0]], [4, 0], "out of bounds"),
    "division": (lambda x, i: i[1] // i[0], [0, 1], "division by zero"),
    "array": (lambda x, i: tf.TensorArray(tf.float32, 4).unstack(x).read(i[0]), [4, 0], "read from index"),
    "assertion": (lambda x, i: after([tf.assert_less(i, 3)], x), [1, 3], "assertion failed"),
    "numerics": (lambda x, i: tf.check_numerics(x / tf.to_float(i[0]), "here"), [0, 1], "here"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_value_gives_the_usual_error_with_its_op_and_line(always, latest, session, name):
    build, bad, words = BAD[name]
    x, indices = tf.placeholder(tf.float32, [4, 3]), tf.placeholder(tf.int32, [2])
    result, feed = build(x, indices), {x: np.ones((4, 3)), indices: [1, 2]}
    good = session.run(result, feed)
    assert latest(session).is_whole
    with pytest.raises(tf.errors.InvalidArgumentError, match=f"(?s){words}.*test_misses.py"):
        session.run(result, feed | {indices: bad})
    np.testing.assert_array_equal(session.run(result, feed), good)


@pytest.mark.parametrize("setting", ["off", "always"])
def test_a_gradient_alone_reports_shapes_that_do_not_broadcast(monkeypatch, session, setting):
    monkeypatch.setenv("EVERGRAPH_COMPILE", setting)
    x, y = (tf.placeholder(tf.float32, [None]) for _ in range(2))
    with pytest.raises(tf.errors.InvalidArgumentError, match="Incompatible shapes"):
        session.run(tf.gradients(x + y, x, x), {x: np.ones(3), y: np.ones(4)})


def test_a_bad_row_leaves_the_variable_alone(always, session):
    table, rows = tf.Variable(tf.zeros([3, 2])), tf.placeholder(tf.int32, [2])
    step = tf.scatter_add(table, rows, tf.ones([2, 2]))
    session.run(table.initializer)
    session.run(step, {rows: [0, 1]})
    with pytest.raises(tf.errors.InvalidArgumentError):
        session.run(step, {rows: [0, 3]})
    assert session.run(table)[:, 0].tolist() == [1, 1, 0]


def test_a_result_too_large_for_memory_is_an_error(always, session):
    shape = tf.placeholder(tf.int64, [2])
    result = tf.exp(tf.fill(shape, 1.0))
    session.run(result, {shape: [2, 2]})
    with pytest.raises(tf.errors.ResourceExhaustedError):
        session.run(result, {shape: [1 << 22, 1 << 22]})


@pytest.mark.parametrize("draw", [tf.random_uniform, tf.random_normal])
def test_an_unseeded_draw_is_the_same_in_the_repetition(always, latest, session, draw):
    seen, number, flag = [], draw([]), tf.placeholder(tf.bool, [])
    noted = tf.py_func(lambda x: seen.append(x) or x, [number], tf.float32)
    fetches = [number, tf.cond(after([noted], flag), lambda: noted + 1, lambda: noted - 1)]
    fetched = [session.run(fetches, {flag: side})[0] for side in (True, True, False, True)]
    assert fetched == pytest.approx(seen, abs=1e-5) and len(set(seen)) == 4 and latest(session).misses == 1


@pytest.mark.parametrize("first", [lambda v: v.assign_add(1.0), lambda v: v * 1], ids=["write", "read"])
def test_what_a_python_function_does_to_a_variable_is_neither_lost_nor_seen_too_soon(always, session, first):
    v, flag = tf.Variable(0.0, use_resource=True), tf.placeholder(tf.bool, [])
    add, before = v.assign_add(100.0), first(v) + 0
    called = tf.py_func(lambda x: (session.run(add), x)[1], [before], tf.float32)
    fetches = [before, tf.cond(after([called], flag), lambda: called + 0, lambda: called * 1)]
    session.run(v.initializer)
    for side in True, True, False:
        read, given = session.run(fetches, {flag: side})
        assert read == given == session.run(v) - 100


def test_a_loop_without_turns_needs_no_memory_for_its_body(always, session):
    turns, size = (tf.placeholder(tf.int32, []) for _ in range(2))
    rows = tf.fill([size, 2], 1.0)
    body = lambda i, total: (i + 1, total + tf.reduce_sum(tf.matmul(rows, rows, transpose_b=True)))
    total = tf.while_loop(lambda i, _: i < turns, body, [0, 0.0])[1]
    assert [session.run(total, {turns: n, size: m}) for n, m in [(1, 2), (1, 3), (0, 2_000_000)]] == [
        8,
        18,
        0,
    ]


def test_a_size_that_overflows_int64_wraps_around(compiled):
    x = tf.placeholder(tf.float32, [None])
    number = tf.shape(x, out_type=tf.int64)[0] * 6364136223846793005
    assert compiled(
        [number < 0, tf.maximum(number, 0), number // 5], [{x: np.ones(n)} for n in range(2, 7)]
    ).is_whole


def test_long_arithmetic_on_scalars_is_not_multiplied_out(compiled):
    start = number = tf.placeholder(tf.int64, [])
    is_fine = tf.constant(True)
    for step in range(400):
        number = tf.where(number > step, (number * number + 7) % 1009, number + 3)
        is_fine &= ~tf.equal(number, -step)
    assert compiled([number, is_fine], [{start: 5}, {start: 0}]).is_whole
