"""tf.config, the profiler's counts, loss scaling, and hints for a compiler."""
import numpy as np
import tensorflow as tf
from probe import names, raises, show

Options = tf.profiler.ProfileOptionBuilder


def case_devices_and_threads():
    config = tf.config
    config.threading.set_inter_op_parallelism_threads(1)
    config.threading.set_intra_op_parallelism_threads(1)
    print(config.threading.get_inter_op_parallelism_threads(), config.threading.get_intra_op_parallelism_threads())
    (cpu,) = config.experimental.list_physical_devices("CPU")
    print(cpu, config.experimental.get_visible_devices("CPU"))
    config.experimental.set_visible_devices([], "GPU")
    raises("cpu", lambda: config.experimental.set_memory_growth(cpu, True), "non-GPU")
    raises("unknown", lambda: config.experimental.set_visible_devices([cpu._replace(name="x")]), "Unrecognized device")
    print(config.get_soft_device_placement(), config.optimizer.get_jit(), tf.debugging.get_log_device_placement())
    config.optimizer.set_jit(True)
    config.optimizer.set_experimental_options({"constant_folding": False})
    print(config.optimizer.get_jit(), sorted(config.optimizer.get_experimental_options().items()))
    config.set_soft_device_placement(True)
    print(config.experimental.list_logical_devices("CPU"), config.experimental.list_logical_devices("GPU"), config.experimental_list_devices()[0])
    with tf.device("/gpu:3"), tf.Session() as session:
        print(session.run(tf.constant(1) + 1))


def counted(builder, cmd="scope"):
    return tf.profiler.profile(cmd=cmd, options=builder.with_empty_output().build())


def case_counting():
    x = tf.placeholder(tf.float32, [2, 9, 7, 3])
    y = tf.layers.conv2d(x, 5, (3, 2), 2, "same", name="conv")
    y = tf.layers.max_pooling2d(y, 2, 1) - tf.layers.average_pooling2d(y, 2, 1)
    y = tf.nn.softmax(tf.layers.dense(tf.layers.flatten(tf.layers.separable_conv2d(y, 4, 2)), 3))
    tf.add_n([tf.reduce_mean(y), tf.reduce_sum(tf.rsqrt(y)), tf.nn.l2_loss(y)]), tf.argmax(y, 1)
    tf.Variable(1.0), tf.Variable([1.0, 2.0], trainable=False), tf.Variable([1.0] * 7, use_resource=True, name="r")
    tf.layers.dense(tf.placeholder(tf.float32, [None, 2]), 2)
    root = counted(Options(Options.trainable_variables_parameter()))
    print(root.total_parameters, [(child.name, child.total_parameters) for child in root.children if child.total_parameters])
    print([counted(Options(Options.float_operation()), cmd).total_float_ops for cmd in ("scope", "op")])
    print(counted(Options(Options.float_operation()).with_node_names(hide_name_regexes=[".*Initializer.*"])).total_float_ops)
    print(counted(Options(Options.float_operation()).with_accounted_types(["Conv.*"])).total_float_ops)
    print(sorted(Options.float_operation().items()), sorted(Options().order_by("params").build().items()))


def case_counting_gradient_ops():
    x, kernel = tf.zeros([2, 9, 7, 3]), tf.zeros([3, 2, 3, 5])
    y, window = tf.zeros([2, 5, 4, 5]), dict(strides=[1, 2, 2, 1], padding="SAME")
    pooled = tf.zeros([2, 3, 2, 5])
    tf.nn.conv2d_backprop_input(x.shape, kernel, y, **window), tf.nn.conv2d_backprop_filter(x, kernel.shape, y, **window)
    tf.raw_ops.MaxPoolGrad(orig_input=y, orig_output=pooled, grad=pooled, ksize=[1, 3, 2, 1], **window)
    tf.raw_ops.AvgPoolGrad(orig_input_shape=y.shape, grad=pooled, ksize=[1, 3, 2, 1], **window)
    tf.raw_ops.BiasAddGrad(out_backprop=y)
    print([(child.name, child.float_ops) for child in counted(Options(Options.float_operation()).order_by("name")).children])


def case_dynamic_loss_scale():
    scaling = tf.train.experimental
    v, factor, step = tf.Variable([1.0, 2.0]), tf.placeholder(tf.float32, []), tf.train.create_global_step()
    scale = scaling.DynamicLossScale(4, increment_period=2)
    optimizer = scaling.MixedPrecisionLossScaleOptimizer(tf.train.MomentumOptimizer(0.1, 0.5), scale)
    train = optimizer.minimize(tf.reduce_sum(tf.gather(v, [0]) * factor), step)
    print(names(tf.global_variables()), scale.get_config())
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for value in (1, 2, 1, np.inf, np.nan, np.inf, np.inf, 1, 1):
            session.run(train, {factor: value})
            show("step {} scale {}".format(*session.run([step, scale()])), session.run(v))


def case_fixed_loss_scale():
    scaling = tf.train.experimental
    v = tf.Variable(3.0)
    with tf.xla.experimental.jit_scope(False):
        loss = v * v
    train = scaling.enable_mixed_precision_graph_rewrite(tf.train.GradientDescentOptimizer(0.1), 128).minimize(loss)
    raises("small", lambda: scaling.FixedLossScale(0.5))
    raises("unknown", lambda: scaling.MixedPrecisionLossScaleOptimizer(tf.train.AdamOptimizer(), "static"))
    with tf.Session() as session:
        session.run(v.initializer)
        session.run(train)
        show("v", session.run(v))
    print(scaling.FixedLossScale.from_config({"loss_scale_value": 2}).get_config(), tf.test.benchmark_config())
