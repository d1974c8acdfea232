"""Static shapes never contradict the shapes that run, over random chains of ops."""

import numpy as np
import tensorflow as tf
from hypothesis import given, settings, strategies as st

# Each step takes `draw`, a tensor and its NumPy twin, and returns the next pair.
STEPS = []
step = STEPS.append
BOUND = st.none() | st.integers(-5, 5)


def axis_of(draw, value, extra=0):
    rank = value.ndim + extra
    return draw(st.integers(-rank, rank - 1))


def hidden(draw, value):
    """An integer argument as it is, or as a tensor whose value the shape rules cannot see."""
    array = np.array(value, np.int32)
    return tf.placeholder_with_default(array, array.shape) if draw(st.booleans()) else value


def counts(draw, value, low, high):
    return [draw(st.integers(low, high)) for _ in value.shape]


@step
def subscript(draw, x, value):
    key = []
    for size in value.shape[: draw(st.integers(0, value.ndim))]:
        ranges = st.builds(slice, BOUND, BOUND, st.sampled_from([None, 2, -1, -2]))
        key.append(draw(ranges | st.integers(-size, size - 1) if size else ranges))
    key.insert(draw(st.integers(0, len(key))), None)
    return x[tuple(key)], value[tuple(key)]


@step
def box(draw, x, value):
    begin = [draw(st.integers(0, size)) for size in value.shape]
    sizes = [draw(st.integers(-1, size - start)) for size, start in zip(value.shape, begin)]
    key = tuple(slice(start, None if size < 0 else start + size) for start, size in zip(begin, sizes))
    return tf.slice(x, hidden(draw, begin), hidden(draw, sizes)), value[key]


@step
def flatten_rows(draw, x, value):
    width = int(np.prod(value.shape[1:]))
    return tf.reshape(x, [tf.shape(x)[0], hidden(draw, width)]), value.reshape(len(value), width)


@step
def flatten(draw, x, value):
    return tf.reshape(x, [-1]), value.ravel()


@step
def expand(draw, x, value):
    axis = axis_of(draw, value, extra=1)
    return tf.expand_dims(x, hidden(draw, axis)), np.expand_dims(value, axis)


@step
def squeeze(draw, x, value):
    return tf.squeeze(x)[None], value.squeeze()[None]


@step
def transpose(draw, x, value):
    order = draw(st.permutations(range(value.ndim)))
    return tf.transpose(x, hidden(draw, order)), value.transpose(order)


@step
def concat(draw, x, value):
    axis = axis_of(draw, value)
    return tf.concat([x, -value], hidden(draw, axis)), np.concatenate([value, -value], axis)


@step
def stack(draw, x, value):
    axis = axis_of(draw, value, extra=1)
    return tf.stack([x, tf.ones_like(x)], axis), np.stack([value, np.ones_like(value)], axis)


@step
def split(draw, x, value):
    axis = axis_of(draw, value)
    cut = draw(st.integers(0, value.shape[axis]))
    return tf.split(x, hidden(draw, [cut, -1]), axis)[1], np.split(value, [cut], axis)[1]


@step
def tile(draw, x, value):
    multiples = counts(draw, value, 1, 2)
    return tf.tile(x, hidden(draw, multiples)), np.tile(value, multiples)


@step
def pad(draw, x, value):
    amounts = [[before, 1 - before] for before in counts(draw, value, 0, 1)]
    return tf.pad(x, hidden(draw, amounts)), np.pad(value, amounts)


@step
def gather(draw, x, value):
    axis = axis_of(draw, value)
    picks = np.arange(value.shape[axis], dtype=np.int32)[None, ::-2]
    return tf.gather(x, hidden(draw, picks), axis=hidden(draw, axis)), value.take(picks, axis)


@step
def mask(draw, x, value):
    flags = np.arange(len(value)) % 2 == 0
    return tf.boolean_mask(x, flags), value[flags]


@step
def reduce(draw, x, value):
    axis, keep = axis_of(draw, value), value.ndim == 1 or draw(st.booleans())
    return tf.reduce_sum(x, hidden(draw, axis), keep), value.sum(axis, keepdims=keep)


@step
def broadcast(draw, x, value):
    other = np.ones([2] + [draw(st.sampled_from([1, size])) for size in value.shape], np.float32)
    return tf.where_v2(x > 3, x + other, 0.0), np.where(value > 3, value + other, np.float32(0))


@step
def gram(draw, x, value):
    return tf.matmul(x[..., None], x[..., None, :]), value[..., None] * value[..., None, :]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_static_shapes_agree_with_the_shapes_that_run(data):
    draw = data.draw
    sizes = draw(st.lists(st.integers(0, 4), min_size=1, max_size=3))
    fed = value = np.arange(np.prod(sizes), dtype=np.float32).reshape(sizes) % 7
    declared = draw(st.none() | st.tuples(*(st.sampled_from([size, None]) for size in sizes)))
    with tf.Graph().as_default(), tf.Session() as session:
        source = x = tf.placeholder(tf.float32, declared)
        chain = []
        for function in draw(st.lists(st.sampled_from(STEPS), min_size=1, max_size=6)):
            if value.size < 500 and value.ndim < 6:
                x, value = function(draw, x, value)
                chain.append((x, value))
        results = session.run([tensor for tensor, _ in chain], {source: fed})
    for (tensor, expected), result in zip(chain, results):
        assert tensor.shape.is_compatible_with(result.shape), tensor
        assert result.shape == expected.shape
        np.testing.assert_allclose(result, expected, rtol=1e-5)


def test_sizes_of_unknown_rank_still_give_the_result_a_rank():
    size = tf.placeholder(tf.int32)
    assert tf.reshape(tf.placeholder(tf.float32), [3 * size]).shape.as_list() == [None]
    assert tf.fill([size, size], 1).shape.as_list() == [None, None]
