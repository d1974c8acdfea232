"""Ragged tensors through ordinary ops, conditionals and loops."""

import tensorflow as tf
from probe import raises

ROWS = [[3, 1, 4], [], [5, 9], [2]]
BLOCKS = [[[1, 2], [3]], [], [[4], [], [5, 6, 7]]]


def report(**tensors):
    for label, value in sorted(tf.Session().run(tensors).items()):
        print(label, value.to_list() if hasattr(value, "to_list") else value.tolist())


def case_elementwise_ops_keep_the_rows():
    rows = tf.ragged.constant(ROWS)
    report(
        square=tf.square(rows),
        larger=tf.maximum(rows, 3),
        cast=tf.cast(rows, tf.float32) / 2,
        size=tf.abs(-rows),
        zeros=tf.zeros_like(rows),
        ones=tf.ones_like(rows),
        same=tf.equal(rows, rows),
        chosen=tf.where(rows > 2, rows, -rows),
        text=tf.strings.length(tf.ragged.constant([["a", "bcd"], []])),
    )


def case_dense_operands_broadcast():
    rows, blocks = tf.ragged.constant(ROWS), tf.ragged.constant(BLOCKS)
    report(
        column=rows + [[10], [20], [30], [40]],
        left=tf.multiply([[1], [2], [3], [4]], rows),
        deep=blocks * [[[1]], [[2]], [[3]]],
    )
    raises("too few rows", lambda: report(wrong=rows + [[1], [2]]))


def case_reductions():
    rows, blocks = tf.ragged.constant(ROWS), tf.ragged.constant(BLOCKS)
    for axis in (0, 1, -1, None, [0, 1]):
        report(
            sum=tf.reduce_sum(rows, axis),
            max=tf.reduce_max(rows, axis),
            prod=tf.reduce_prod(blocks, axis),
            any=tf.reduce_any(rows > 4, axis),
            all=tf.reduce_all(blocks > 1, axis),
        )
    report(mean=tf.reduce_mean(rows, 0), count=tf.size(blocks), rank=tf.rank(blocks))


def case_joining():
    rows, blocks = tf.ragged.constant(ROWS), tf.ragged.constant(BLOCKS)
    report(
        below=tf.concat([rows, [[7, 7]]], 0),
        beside=tf.concat([rows, rows * 10], 1),
        inside=tf.concat([blocks, blocks], -1),
        stacked=tf.stack([rows, rows]),
        paired=tf.stack([rows, rows], 1),
        matrices=tf.ragged.stack([tf.ones([1, 2]), tf.zeros([2, 1])]),
        tiled=tf.tile(blocks, [2, 2, 2]),
        wider=tf.expand_dims(rows, 1),
    )
    raises("other rows", lambda: report(wrong=tf.concat([rows, rows[:2]], 1)))


def case_selecting():
    rows, blocks = tf.ragged.constant(ROWS), tf.ragged.constant(BLOCKS)
    report(
        rows=tf.gather(rows, [2, 0, 2]),
        table=tf.gather(rows, [[0], [3]]),
        looked_up=tf.gather(tf.range(10) * 10, rows),
        masked=tf.ragged.boolean_mask(rows, rows > 2),
        kept=tf.ragged.boolean_mask(blocks, [True, False, True]),
        parted=tf.ragged.stack_dynamic_partitions([5, 6, 7], [2, 0, 2], 4),
        firsts=blocks[..., :1],
        middle=blocks[:, 1:, -1:],
    )


def case_gradient_through_a_ragged_mean():
    values = tf.constant([1.0, 2.0, 3.0])
    rows = tf.RaggedTensor.from_row_lengths(values, [2, 1])
    report(gradient=tf.gradients(tf.reduce_mean(tf.square(rows), 1), values)[0])


def case_loop_that_lengthens_the_rows():
    rows = tf.ragged.constant(ROWS)
    _, longer = tf.while_loop(lambda i, _: i < 2, lambda i, x: (i + 1, tf.concat([x, rows], 1)), [0, rows])
    print(longer.shape)
    invariants = [tf.TensorShape([]), tf.RaggedTensorSpec([None, None], tf.int32)]
    _, more = tf.while_loop(
        lambda i, _: i < 1, lambda i, x: (i + 1, tf.concat([x, x], 0)), [0, rows], invariants
    )
    report(longer=longer, more=more)


def case_eagerly():
    tf.enable_eager_execution()
    rows = tf.ragged.constant(ROWS)
    print(tf.concat([tf.negative(rows), rows], 1).to_list(), tf.reduce_sum(rows, 1).numpy().tolist())


def drain(dataset):
    sess, following = tf.Session(), dataset.make_one_shot_iterator().get_next()
    while True:
        try:
            value = sess.run(following)
        except tf.errors.OutOfRangeError:
            return
        print(value.to_list() if hasattr(value, "to_list") else value.tolist())


def case_ragged_elements_of_a_dataset():
    blocks = tf.data.Dataset.from_tensor_slices(tf.ragged.constant(BLOCKS))
    drain(blocks.map(lambda rows: rows * 2))
    drain(blocks.batch(2))
    drain(blocks.map(tf.negative).batch(3))
    drain(blocks.batch(1).batch(2))
    drain(blocks.batch(2).apply(tf.data.experimental.unbatch()))


def case_datasets_as_slices_and_batches():
    ranges = tf.data.Dataset.from_tensor_slices([tf.data.Dataset.range(n) for n in (1, 2)])
    drain(
        ranges.batch(2)
        .map(lambda both: both)
        .apply(tf.data.experimental.unbatch())
        .flat_map(lambda each: each)
    )
