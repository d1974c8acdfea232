import numpy as np
import pytest
import tensorflow as tf


def grids():
    """Sizes change, and rows may be empty, as may all."""
    draw = np.random.RandomState(0).randint
    full = [draw(1, 9, shape) * draw(2, size=shape) for shape in [(5, 6), (7, 4), (3, 8), (400, 50)]]
    return [*full, np.zeros((3, 4), int), np.eye(4, dtype=int)[::-1] * [[0], [1], [0], [0]]]


def sparse_of(grid):
    places = tf.where(tf.not_equal(grid, 0))
    return tf.SparseTensor(places, tf.gather_nd(grid, places), tf.shape(grid, out_type=tf.int64))


def table():
    return tf.Variable(np.random.RandomState(1).rand(9, 3).astype("float32"))


def embedded(combiner):
    def build(grid):
        rows = tf.nn.embedding_lookup_sparse(table(), sparse_of(grid), None, combiner=combiner)
        return rows, tf.train.GradientDescentOptimizer(0.001).minimize(tf.reduce_sum(rows**2))

    return build


def followed_by_ftrl(**options):
    def build(grid):
        weights, bias = table(), tf.Variable([0.5, -0.2, 0.0])
        loss = tf.reduce_mean((tf.gather(weights, grid) + bias - 0.3) ** 2)
        return tf.train.FtrlOptimizer(0.5, **options).minimize(loss)

    return build


def masked(grid):
    values = tf.cast(grid, tf.float32) * tf.Variable(2.0)
    return tf.gradients(tf.reduce_sum(tf.boolean_mask(values, grid > 3) ** 2), values)


PROGRAMS = {
    "where": lambda grid: [
        tf.where(x) for x in (grid, tf.reshape(grid > 2, [-1]), tf.transpose(grid)[:, None])
    ],
    "reshape": lambda grid: [tf.sparse.reshape(sparse_of(grid), shape) for shape in ([-1], [-1, 1, 2])],
    "dense": lambda grid: tf.sparse.to_dense(sparse_of(grid), -1),
    "unordered": lambda grid: tf.sparse_to_dense(sparse_of(grid).indices[::-1], [400, 50], 1.5, 0.0, False),
    "scatter": lambda grid: tf.scatter_nd(grid[..., None], tf.stack([grid, grid * 2], 2), [9, 2]),
    "mask": masked,
    **{combiner: embedded(combiner) for combiner in ("sum", "mean", "sqrtn")},
    "ftrl": followed_by_ftrl(),
    "ftrl with penalties": followed_by_ftrl(
        l1_regularization_strength=0.02,
        l2_regularization_strength=0.1,
        l2_shrinkage_regularization_strength=0.1,
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_they_need_no_python_kernel(compiled, name):
    grid = tf.placeholder(tf.int64, [None, None])

    assert compiled(PROGRAMS[name](grid), [{grid: each} for each in grids()]).is_whole


@pytest.mark.parametrize(
    ("build", "bad", "message"),
    [
        (lambda x: tf.sparse_to_dense(x[:, None], [4], 1), [0, 2, 2], "repeated"),
        (lambda x: tf.sparse_to_dense(x[:, None], [4], 1), [0, 1, 4], "out of bounds"),
        (lambda x: tf.scatter_nd(x[:, None], x, [4]), [0, -1, 2], "does not index into"),
        (lambda x: tf.sparse.segment_mean(tf.ones([4, 2]), x, [0, 0, 1]), [0, 1, 4], "out of range"),
        (lambda x: tf.sparse.segment_sum(tf.ones([4, 2]), [0, 0, 1], x), [0, 2, 1], "not increasing"),
        (lambda x: tf.sparse.segment_sum(tf.ones([4, 2]), [0, 0, 1], x), [-1, 0, 1], "out of range"),
        (lambda x: tf.sparse.reshape(tf.SparseTensor([[1]], [1], [6]), x + 1), [-2, -2, 5], "At most one"),
        (lambda x: tf.sparse.reshape(tf.SparseTensor([[1]], [1], [6]), x + 1), [-2, 3, 0], "Cannot reshape"),
    ],
)
def test_bad_indices_give_the_kernels_error(always, latest, session, build, bad, message):
    x = tf.placeholder(tf.int32, [3])
    result = build(x)
    session.run(result, {x: [0, 1, 2]})
    assert latest(session).is_whole

    with pytest.raises(tf.errors.InvalidArgumentError, match=message):
        session.run(result, {x: bad})


@pytest.mark.parametrize(("entry", "width"), [([1, 2**50], 2**55), ([5, 1], 3)], ids=["huge", "outside"])
def test_a_reshape_that_only_the_kernel_takes_misses_once(compiled, entry, width):
    indices, shape = tf.placeholder(tf.int64, [1, 2]), tf.placeholder(tf.int64, [2])
    result = tf.sparse.reshape(tf.SparseTensor(indices, [1], shape), [2, -1])

    assert compiled(result, [{indices: [entry], shape: [4, width]}] * 3).misses == 1


@pytest.mark.parametrize(
    ("shape", "from_1_15"),
    [
        ([2, -1], [[2, 4], [1, 4], [0, -2], [0, -1]]),
        ([-1], [[16], [10], [-2], [-1]]),
        ([4, 3], [[5, 1], [1, 7], [-1, 1], [0, -1]]),
    ],
)
def test_a_reshape_does_not_wrap_entries_around(always, session, shape, from_1_15):
    indices = tf.placeholder(tf.int64, [4, 2])
    result = tf.sparse.reshape(tf.SparseTensor(indices, [1] * 4, [4, 3]), shape).indices

    assert session.run(result, {indices: [[5, 1], [1, 7], [-1, 1], [0, -1]]}).tolist() == from_1_15
