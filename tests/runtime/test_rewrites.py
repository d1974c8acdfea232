"""Each rewrite fires on the pattern that it is for, and changes no result."""

import numpy as np
import pytest
import tensorflow as tf

from evergraph.runtime.plan import prepare
from evergraph.runtime.rewrites import rewrite


def data(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal(shape).astype("float32")


def test_constant_arithmetic_is_folded(rewritten):
    x = tf.placeholder(tf.float32)
    assert rewritten([x * tf.sqrt(tf.constant(3.0) + 1)], {x: 2}) == ["_Feed", "Const", "Mul"]


def test_a_folded_constant_stays_in_its_branch(rewritten):
    flag = tf.placeholder(tf.bool, [])
    result = tf.cond(flag, lambda: tf.constant(1.0) + 1, lambda: tf.constant(5.0) * 2)
    for side in (True, False):
        assert "Mul" not in rewritten([result], {flag: side})


def test_a_constant_that_fails_is_reported_only_if_it_is_reached(session):
    flag = tf.placeholder(tf.bool, [])
    result = tf.cond(flag, lambda: tf.constant(1) // 0, lambda: tf.constant(7))
    assert session.run(result, {flag: False}) == 7
    with pytest.raises(tf.errors.InvalidArgumentError, match="division by zero"):
        session.run(result, {flag: True})


def test_repeats_are_shared_but_random_draws_are_not(rewritten):
    x = tf.placeholder(tf.float32)
    draws = [tf.random_uniform([2], seed=1) for _ in range(2)]
    types = rewritten([tf.sin(x + 1), tf.sin(x + 1), *draws], {x: [1, 2]})
    assert (types.count("Sin"), types.count("RandomUniform")) == (1, 2)


def test_gradient_gates_do_not_force_unused_gradients(rewritten):
    x, w = tf.placeholder(tf.float32, [None, 3]), tf.Variable(data(3, 2))
    (grad,) = tf.gradients(tf.tanh(tf.matmul(x, w)), w, gate_gradients=True)
    assert rewritten([grad], {x: data(4, 3)}).count("MatMul") == 2


@pytest.mark.parametrize("rows", [1, 4])
def test_undoing_a_broadcast_is_one_step(rewritten, rows):
    x, y = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 3])
    types = rewritten(tf.gradients(tf.sin(x * y), [x, y]), {x: data(rows, 3), y: data(4, 3, seed=1)})
    assert types.count("_SumTo") == 2
    assert "BroadcastGradientArgs" not in types


def test_bias_joins_its_product_and_the_activation_reuses_the_buffer(rewritten):
    x = tf.placeholder(tf.float32, [None, 3])
    y = tf.nn.relu(tf.matmul(x, tf.Variable(data(3, 2))) + tf.Variable(data(2)))
    assert {"_Affine", "_InPlaceRelu"} <= set(rewritten([y], {x: data(4, 3)}))


def test_a_buffer_that_is_needed_again_is_not_reused(rewritten):
    x = tf.placeholder(tf.float32, [None])
    doubled = x * 2
    assert "Relu" in rewritten([tf.nn.relu(doubled), doubled], {x: [-1, 1]})


def test_a_reused_buffer_can_still_be_broadcast(rewritten):
    x, y = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
    assert "_InPlaceAddV2" in rewritten([tf.exp(x) + y], {x: data(3), y: data(2, 3)})


def test_a_misspelt_switch_is_refused(monkeypatch, session):
    monkeypatch.setenv("EVERGRAPH_REWRITES", "-flod")
    with pytest.raises(ValueError, match="-fold"):
        session.run(tf.constant(1))


def test_shape_arithmetic_becomes_one_formula(rewritten):
    x = tf.placeholder(tf.float32, [None, None, 4])
    sizes = tf.shape(x)
    target = tf.concat([[tf.reduce_prod(sizes[:2]) // 2], tf.gather(sizes, [2]) * 2], 0)
    types = rewritten([tf.reshape(x, target)], {x: data(2, 3, 4)})
    assert types == ["_Feed", "_Sizes", "_ShapeFormula", "Reshape"]


def test_shape_formulas_can_be_fetched_compared_and_carried_through_loops(rewritten):
    x = tf.placeholder(tf.float32, [None, None])
    rows = tf.shape(x)[0]
    chosen = tf.cond(rows > 2, lambda: tf.shape(x) * 2, lambda: tf.constant([0, 0]))
    looped = tf.while_loop(lambda n: n < 20, lambda n: n + tf.size(x), [rows])
    for count in (1, 3):
        assert "_ShapeFormula" in rewritten([rows, chosen, looped, tf.to_float(rows)], {x: data(count, 2)})


def test_bias_joins_a_convolution_and_a_product_on_three_axes(rewritten):
    x = tf.placeholder(tf.float32, [None, 4, 4, 2])
    images = tf.nn.bias_add(tf.nn.conv2d(x, tf.Variable(data(3, 3, 2, 3)), 2, "SAME"), tf.Variable(data(3)))
    y = tf.nn.bias_add(tf.tensordot(images, tf.Variable(data(3, 5)), 1), tf.Variable(data(5)))
    types = rewritten([y, *tf.gradients(tf.tanh(y), tf.trainable_variables())], {x: data(2, 4, 4, 2)})
    assert {"_Conv2DBias", "_Affine"} <= set(types)
    assert not {"Conv2D", "BiasAdd"} & set(types)


@pytest.mark.parametrize("use_resource", [False, True])
def test_adam_updates_are_joined_but_never_across_a_dependency(rewritten, use_resource):
    variables = [tf.Variable(data(2, seed=seed), use_resource=use_resource) for seed in range(3)]
    adam = tf.train.AdamOptimizer(0.1)
    step = adam.minimize(tf.add_n([tf.sin(v) for v in variables]))
    with tf.control_dependencies([step]):
        step = adam.minimize(tf.add_n([tf.cos(v.read_value()) for v in variables]))
    with tf.control_dependencies([step]):
        after = [v.read_value() + 0 for v in variables]
    assert rewritten(after).count("_AdamForAll") == 2


OPTIMIZERS = {
    "GradientDescent": lambda: tf.train.GradientDescentOptimizer(0.1),
    "Momentum": lambda: tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
    "Adagrad": lambda: tf.train.AdagradOptimizer(0.1),
    "RMSProp": lambda: tf.train.RMSPropOptimizer(0.1, momentum=0.5),
    "CenteredRMSProp": lambda: tf.train.RMSPropOptimizer(0.1, centered=True),
}


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_other_optimizers_updates_are_joined(rewritten, name, use_resource):
    variables = [tf.Variable(data(2, size), use_resource=use_resource) for size in (3, 40, 0)]
    loss = tf.add_n([tf.reduce_sum(tf.sin(tf.transpose(v))) for v in variables])
    with tf.control_dependencies([OPTIMIZERS[name]().minimize(loss)]):
        after = [v.read_value() + 0 for v in variables]
    assert f"_{name}ForAll" in rewritten(after)


@pytest.mark.parametrize("shape", [[6], [6, 4], [6, 2, 3], [6, 0]])
@pytest.mark.parametrize("chosen", [[5, 1, 3, 1, 5, 5], [2], []])
@pytest.mark.parametrize("dtype", [tf.float32, tf.float64])
def test_a_sparse_update_sums_its_rows_in_sorted_order(rewritten, shape, chosen, dtype):
    table, ids = tf.Variable(data(*shape), dtype=dtype), tf.placeholder(tf.int32, [None])
    step = tf.train.AdagradOptimizer(0.1).minimize(tf.cumsum(tf.sin(tf.gather(table, ids))))
    with tf.control_dependencies([step]):
        after = table.read_value() + 0
    types = rewritten([after], {ids: chosen})
    assert "_RowTotals" in types and "Unique" not in types


def test_small_patterns_get_cheaper_kernels(rewritten):
    x = tf.placeholder(tf.float32, [None, 3, 4])
    weights = tf.nn.softmax(tf.matmul(x[:, 1:] * 2.0 * 1.0, x, transpose_b=True))
    loss = tf.reduce_mean(tf.square(tf.reshape(tf.reshape(weights, [-1]), [-1, 2])[::-1, 0]))
    types = rewritten([loss, *tf.gradients(loss, x)], {x: data(2, 3, 4)})
    assert {"_FixedSlice", "_StackedProduct", "_SoftmaxGrad"} <= set(types)


def test_a_variable_times_one_is_still_a_snapshot(session):
    variable = tf.Variable([1.0])
    before = variable * 1.0
    with tf.control_dependencies([before]):
        update = variable.assign_add([1.0])
    session.run(variable.initializer)
    assert [value.tolist() for value in session.run([before, update])] == [[1], [2]]


def test_an_unrolled_weights_gradient_is_one_product(rewritten):
    h = x = tf.placeholder(tf.float32, [None, 3])
    w, gain = tf.Variable(data(3, 3)), tf.Variable(data(2, 3))
    for _ in range(4):
        h = tf.tanh(tf.matmul(h, w) + tf.reduce_sum(gain * gain * gain, 0))
    types = rewritten(tf.gradients([h, tf.nn.l2_loss(w)], [w, gain]), {x: data(2, 3)})
    assert {"_SumOfWeightProducts", "_SumOfProducts"} <= set(types)


@pytest.mark.parametrize("steps", [0, 3, 9])
def test_a_loops_weight_gradient_waits_for_enough_rows(rewritten, steps):
    x, n = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.int32, [])
    w, b = tf.Variable(data(3, 3) / 2), tf.Variable(data(3))
    _, h = tf.while_loop(lambda i, h: i < n, lambda i, h: (i + 1, tf.tanh(tf.matmul(h, w) + b)), [0, x])
    types = rewritten(tf.gradients(h, [w, b]), {x: data(200, 3), n: steps}, tolerance=1e-4)
    assert {"_AddProduct", "_AddTerm", "_Push", "_Pop", "_Transposed"} <= set(types)


def test_a_clips_gradient_passes_only_what_is_inside_even_if_the_rest_is_not_finite(rewritten):
    x, grad = tf.placeholder(tf.float32, [None, 6]), tf.placeholder(tf.float32, [None, 6])
    (slope,) = tf.gradients(tf.maximum(tf.minimum(x, 1.0), 0.0), x, grad)
    feed = {x: [[-1, 0, 0.5, 1, 2, np.nan]] * 20000, grad: [[np.inf, 2, np.nan, 4, np.nan, 6]] * 20000}
    assert rewritten([slope], feed).count("_KeptWhere") == 2


def test_a_dropout_mask_is_made_without_booleans(rewritten):
    x = tf.placeholder(tf.float32, [None, 4])
    y = tf.nn.dropout(x, 0.5, seed=1)
    types = rewritten([y, *tf.gradients(y, x)], {x: data(3, 4)})
    assert "_Mask" in types
    assert not {"GreaterEqual", "Cast", "Add"} & set(types)


def test_the_name_of_a_retired_pass_is_still_accepted(monkeypatch, session):
    monkeypatch.setenv("EVERGRAPH_REWRITES", "-formulas,-recurrences,-arrays")
    assert session.run(tf.constant(2) + 1) == 3


def gated(h, w):
    """A step that takes its weight apart by slices that overlap, and by a split."""
    left, right = tf.split(w, [3, 4], 1)
    gates = tf.matmul(h, w[:, :3]) * tf.matmul(h, w[:, 2::2]) + tf.matmul(h, w[:, ::-1])[:, :3]
    return tf.tanh(gates + tf.matmul(h, left) + tf.matmul(h, right[:, 1:]) + w[0, :3])


@pytest.mark.parametrize("steps", [0, 1, 7])
def test_a_loop_sums_the_gradient_of_a_weight_piece_by_piece(rewritten, steps):
    x, n = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.int32, [])
    w = tf.Variable(data(3, 7) / 4, use_resource=True)
    _, h = tf.while_loop(lambda i, h: i < n, lambda i, h: (i + 1, gated(h, w)), [0, x])
    assert "_AddPieces" in rewritten(tf.gradients(h, [w, x]), {x: data(200, 3), n: steps}, tolerance=1e-4)


def test_unrolled_steps_sum_the_gradient_of_a_weight_piece_by_piece(rewritten):
    h = x = tf.placeholder(tf.float32, [None, 3])
    w = tf.Variable(data(3, 7) / 4, use_resource=True)
    for _ in range(3):
        h = gated(h, w)
    assert "_SumOfPieces" in rewritten(tf.gradients(h, [w, x]), {x: data(2000, 3)}, tolerance=1e-4)


def test_reusing_a_filled_buffer_leaves_its_constant_alone(session):
    size = tf.placeholder(tf.int32, [])
    result = tf.fill([size], 1.0) + tf.to_float(size)
    assert [session.run(result, {size: 1}).tolist() for _ in range(2)] == [[2], [2]]


@pytest.mark.parametrize("use_resource", [False, True])
def test_sparse_adam_is_one_update_that_needs_no_distinct_indices(rewritten, use_resource):
    table, ids = tf.Variable(data(4, 2), use_resource=use_resource), tf.placeholder(tf.int32, [None])
    with tf.control_dependencies([tf.add(ids, 1)]):
        step = tf.train.AdamOptimizer(0.1).minimize(tf.sin(tf.gather(table, ids)))
    with tf.control_dependencies([step]):
        after = [variable.read_value() + 0 for variable in tf.global_variables()]
    types = " ".join(rewritten(after, {ids: [1, 3, 1]}))
    assert "ApplyAdam" in types and "Unique" not in types and "ScatterAdd" not in types


def test_keras_adam_is_one_update_for_all_tables(rewritten):
    tables = [tf.Variable(data(4, 2) + shift, use_resource=True) for shift in (0, 1)]
    ids = tf.placeholder(tf.int32, [None])
    grads = tf.gradients(tf.sin(tf.gather(tables[0], ids) * tf.gather(tables[1], ids)), tables)
    with tf.control_dependencies([tf.keras.optimizers.Adam(0.1).apply_gradients(zip(grads, tables))]):
        after = [variable.read_value() + 0 for variable in tf.global_variables()]
    types = " ".join(rewritten(after, {ids: [1, 3, 1]}))
    assert "_AdamForAll" in types and "Unique" not in types and "ScatterAdd" not in types


def test_sparse_adam_stays_apart_where_a_part_of_it_is_fetched(rewritten):
    table, ids = tf.Variable(data(4, 2)), tf.placeholder(tf.int32, [None])
    step = tf.train.AdamOptimizer(0.1).minimize(tf.sin(tf.gather(table, ids)))
    with tf.control_dependencies([step]):
        mean = table.graph.get_tensor_by_name("Adam/update_Variable/ScatterAdd:0") + 0
    assert "ApplyAdam" not in rewritten([mean], {ids: [1, 3, 1]})


@pytest.mark.parametrize("rows", [0, 1, 5])
def test_the_gradient_of_a_mean_needs_no_shape_arithmetic(rewritten, rows):
    x = tf.placeholder(tf.float32, [None, None, 3])
    grads = tf.gradients(tf.sin(x - tf.reduce_mean(x, -1, keepdims=True)), x)
    types = rewritten(grads, {x: data(rows, 2, 3)})
    assert "BroadcastTo" in types
    assert not {"Tile", "DynamicStitch", "Prod", "Cast", "BroadcastGradientArgs", "_SumTo"} & set(types)


def test_second_derivatives_of_a_concat_need_no_offsets(rewritten):
    x, t = tf.placeholder(tf.float32, [None, 1]), tf.placeholder(tf.float32, [None, 2])
    slope = tf.gradients(tf.sin(tf.concat([x, t], 1)), t)[0]
    types = rewritten(tf.gradients(slope * slope, [x, t]), {x: data(3, 1), t: data(3, 2)})
    assert not {"ConcatOffset", "ShapeN", "Slice", "Sub"} & set(types)


def test_a_loop_keeps_no_shapes_or_values_that_only_gave_sizes(rewritten):
    x, w = tf.placeholder(tf.float32, [None, 2]), tf.Variable(data(4, 2))

    def body(i, h):
        joined = tf.stop_gradient(h) * 2
        return i + 1, tf.where(h > 0, tf.matmul(tf.concat([h, joined], 1), w) + 1, joined)

    types = rewritten(tf.gradients(tf.while_loop(lambda i, _: i < 3, body, [0, x])[1], x), {x: data(3, 2)})
    assert types.count("_Push") == 1  # The condition.


@pytest.mark.parametrize("method", [1, 2])
def test_every_aggregation_method_gives_one_product_for_a_weight(rewritten, method):
    h, w = tf.placeholder_with_default(data(2, 3), [2, 3]), tf.Variable(data(3, 3))
    for _ in range(4):
        h = tf.tanh(tf.matmul(h, w))
    types = rewritten(tf.gradients(h, w, aggregation_method=method))
    assert types.count("_SumOfWeightProducts") == 1 and "AddN" not in types


def test_sizes_that_are_provably_equal_need_no_undoing(rewritten):
    x, w = tf.placeholder(tf.float32, [None, 3]), tf.Variable(data(3, 4))
    left, right = tf.split(tf.tanh(tf.matmul(x, w)), 2, 1)
    y = tf.concat([left * right, x], 1)
    assert "_SumTo" not in rewritten(tf.gradients(tf.sin(y) * y, w), {x: data(5, 3)})


def test_sizes_from_two_sources_may_still_differ(rewritten):
    x, y = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 3])
    outer = tf.matmul(x, y, transpose_b=True) * tf.matmul(y, x, transpose_b=True)
    assert "_SumTo" in rewritten(tf.gradients(outer, [x, y]), {x: data(1, 3), y: data(4, 3)})


def test_a_shared_factor_is_multiplied_once(rewritten):
    x, w = tf.placeholder(tf.float32, [None, 3]), tf.Variable(data(3, 3))
    u = tf.tanh(tf.matmul(tf.tanh(tf.matmul(x, w)), w))
    slopes = [tf.gradients(u, x)[0] for _ in range(2)]
    grads = tf.gradients([tf.gradients(slopes[0], x)[0] ** 2, tf.sin(slopes[1])], w)
    rewritten(grads, {x: data(5, 3)}, 1e-4)
    counts = []
    for without in {"sums", "factor"}, {"sums"}:
        program = prepare(grads, [], [x])
        rewrite(program, without)
        counts.append(sum(node.type == "MatMul" for node in program.nodes()))
    assert counts[1] < counts[0]


def test_terms_that_broadcast_differently_are_not_factored(rewritten):
    x = tf.placeholder(tf.float32, [None, 3])
    with tf.name_scope("gradients"):
        total = tf.add_n([x * tf.sin(x[:1]), x * tf.cos(x)])
    assert "_SumOfProducts" in rewritten([total], {x: data(4, 3)})


@pytest.mark.parametrize("shape", [(1, 1, 128), (2, 3, 128), (0, 3, 128)])
def test_a_dense_layer_on_three_axes_is_one_step(rewritten, shape):
    x = tf.placeholder(tf.float32, [None, None, 128])
    types = rewritten([tf.tensordot(x, data(128, 64), 1) + data(64)], {x: data(*shape)}, 1e-4)
    assert types == ["_Feed", "Const", "Const", "_Dense"]


def test_other_reshapes_around_a_product_stay(rewritten):
    x = tf.placeholder(tf.float32, [None, None, 4])
    flat, sizes = tf.matmul(tf.reshape(x, [-1, 4]), data(4, 5)) + data(5), tf.shape(x)
    assert "_Dense" not in rewritten([tf.reshape(flat, [sizes[1], sizes[0], 5])], {x: data(2, 3, 4)})


@pytest.mark.parametrize("batch", [1, 2])
def test_a_growing_loop_variable_keeps_its_earlier_values(rewritten, batch):
    x = tf.placeholder(tf.float32, [None, None, 128])

    def extend(cache):
        weights = tf.nn.softmax(tf.matmul(cache[:, -1:], cache, transpose_b=True) / 128)
        return tf.concat([cache, tf.tanh(tf.matmul(weights, cache))], -2)

    cache = tf.while_loop(lambda cache: tf.shape(cache)[1] < 80, extend, [x], [x.shape])
    types = rewritten([cache, *tf.gradients(tf.sin(cache), x)], {x: data(batch, 20, 128)}, 1e-4)
    assert "_Append" in types
    assert "Less" not in types


def test_a_loop_variable_that_grows_by_nothing_leaves_its_first_value_alone(rewritten):
    x, piece = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 3])
    _, grown = tf.while_loop(lambda i, x: i < 4, lambda i, x: (i + 1, tf.concat([x, piece], 0)), [0, x])
    for rows, added in (2, 0), (0, 0), (0, 1):
        assert "_Append" in rewritten([grown, x + 1], {x: data(rows, 3), piece: data(added, 3)})


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize("first", [0.0, np.nan, -np.inf])
def test_a_max_pooling_tells_its_gradients_where_the_maxima_were(rewritten, padding, first):
    x, images = tf.placeholder(tf.float32, [None, 5, 6, 3]), data(2, 5, 6, 3)
    images[0, ::2, ::3] = first
    pooled = tf.nn.max_pool(x, [1, 2, 2, 1], [1, 1, 2, 1], padding)
    grads = [tf.gradients(pooled, x, data(2, *pooled.shape.as_list()[1:]) * n)[0] for n in (1, 2)]
    types = rewritten([pooled, *grads], {x: images})
    assert (types.count("_MaxPoolWithWinners"), types.count("_MaxPoolGradFromWinners")) == (1, 2)


def test_a_max_pooling_gradient_of_other_images_searches_those(session):
    x, window = tf.placeholder(tf.float32, [1, 1, 2, 1]), [1, 1, 2, 1]
    pooled = tf.nn.max_pool(x, window, window, "VALID")
    routed = tf.raw_ops.MaxPoolGrad(
        orig_input=-x, orig_output=pooled, grad=pooled, ksize=window, strides=window, padding="VALID"
    )
    assert session.run(routed, {x: [[[[1], [2]]]]}).ravel().tolist() == [2, 0]


def test_a_piece_of_the_wrong_size_is_not_broadcast(session):
    x, piece = tf.placeholder(tf.float32, [None, None]), tf.placeholder(tf.float32, [None, None])
    grown = tf.while_loop(lambda x: tf.shape(x)[0] < 5, lambda x: tf.concat([x, piece], 0), [x])
    with pytest.raises(tf.errors.InvalidArgumentError, match="Dimensions of inputs should match"):
        session.run(grown, {x: data(2, 3), piece: data(1, 1)})


def test_a_comparison_of_sizes_can_be_fetched_and_choose_a_branch(rewritten):
    x = tf.placeholder(tf.float32, [None])
    is_long = tf.shape(x)[0] > 2
    fetches = [
        is_long,
        tf.cond(is_long, lambda: x * 2, lambda: -x),
        tf.fill([tf.cast(is_long, tf.int32)], 1.0),
    ]
    for values in [1, 2], [1, 2, 3]:
        assert "Greater" not in rewritten(fetches, {x: values})


def test_cross_entropys_gradient_needs_no_second_softmax(rewritten):
    x = tf.placeholder(tf.float32, [None, 3])
    loss = tf.nn.softmax_cross_entropy_with_logits_v2(labels=tf.sigmoid(data(2, 3)), logits=x)
    assert "Softmax" not in rewritten(tf.gradients(loss, x), {x: data(2, 3, seed=1)})
