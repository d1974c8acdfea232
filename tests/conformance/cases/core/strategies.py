"""Each pair of synchronization and aggregation, and what else programs use under a strategy."""

import json
import os

import tensorflow as tf
from probe import data, names, raises, show

Sync, Aggregation = tf.VariableSynchronization, tf.VariableAggregation
AGGREGATIONS = (Aggregation.NONE, Aggregation.SUM, Aggregation.MEAN, Aggregation.ONLY_FIRST_REPLICA)
CPUS = ["/cpu:0", "/cpu:1"]


def mirrored():
    return tf.distribute.MirroredStrategy(CPUS)


def started():
    sess = tf.Session(config=tf.ConfigProto(device_count={"CPU": 2}))
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    return sess


def number():
    return tf.cast(tf.distribute.get_replica_context().replica_id_in_sync_group, tf.float32) + 1


def parts(value):
    return tf.distribute.get_strategy().experimental_local_results(value)


def outcome(strategy, options, action):
    with tf.Graph().as_default(), strategy.scope():
        try:
            v = tf.Variable(10.0, name="v", **options)
            result = action(v)
        except Exception as error:
            return type(error).__name__
        sess = started()
        (value,) = sess.run(parts(result))
        return type(v).__name__, v.trainable, value and float(value), [*map(float, sess.run(parts(v)))]


def table(strategy):
    run = strategy.experimental_run_v2
    actions = [
        ("read", lambda v: tf.identity(v)),
        ("assign", lambda v: tf.group(parts(v.assign(4.0)))),
        ("assign_sub", lambda v: tf.group(parts(v.assign_sub(4.0)))),
        ("replicas assign", lambda v: tf.group(parts(run(lambda: v.assign(number()))))),
        ("replicas assign_sub", lambda v: tf.group(parts(run(lambda: v.assign_sub(number()))))),
        ("replicas add a constant", lambda v: tf.group(parts(run(v.assign_add, (1.0,))))),
    ]
    for synchronization in Sync:
        for aggregation in AGGREGATIONS:
            for label, action in actions:
                options = dict(synchronization=synchronization, aggregation=aggregation)
                print(synchronization.name, aggregation.name, label, outcome(strategy, options, action))


def case_every_pair_mirrored():
    table(mirrored())


def case_every_pair_on_one_device():
    table(tf.distribute.OneDeviceStrategy("/cpu:1"))


def case_reprs():
    strategy = mirrored()
    with strategy.scope():
        print(repr(tf.Variable(1.0, name="v")), tf.Variable(1, name="r", synchronization=Sync.ON_READ))
        print(repr(strategy.experimental_run_v2(lambda: tf.constant(1.0, name="c"))))


def case_misuse():
    strategy = mirrored()
    run = strategy.experimental_run_v2
    with strategy.scope():
        v, each = tf.Variable(1.0), run(number)

        def uneven():
            context = tf.distribute.get_replica_context()
            if tf.get_static_value(context.replica_id_in_sync_group):
                context.merge_call(lambda _: None)

        raises("uneven", lambda: run(uneven), "different number")
        raises("nested", lambda: run(lambda: run(number)), "cross-replica context")
        raises("failing replica", lambda: run(lambda: 1 // 0))
        raises("handle", lambda: v.handle, "not available")
        raises("update", lambda: strategy.extended.update(v, tf.assign, (each,)), "mirrored")
        raises("sum", lambda: strategy.reduce("SUM", 3.0), "cannot be reduced")
        raises("loss", lambda: tf.nn.compute_average_loss([1.0]), "cross replica")
        raises("apply", lambda: tf.train.AdamOptimizer().apply_gradients([(tf.ones([]), v)]), "cross-replica")
    raises("duplicates", lambda: tf.distribute.MirroredStrategy(["/cpu:0"] * 2), "duplicates")


def case_optimizers_dense_and_sparse():
    central = tf.distribute.experimental.CentralStorageStrategy(CPUS)
    for strategy, is_sparse in ((mirrored(), True), (central, False)):
        for kind in (tf.train.AdamOptimizer, tf.train.AdagradOptimizer, tf.train.RMSPropOptimizer):
            with tf.Graph().as_default(), strategy.scope():
                rows = tf.get_variable("rows", initializer=data(4, 2))
                scale = tf.get_variable("scale", initializer=data(2, seed=1))
                optimizer, step = kind(0.1), tf.train.get_or_create_global_step()

                def train(rows=rows, scale=scale, optimizer=optimizer, step=step, is_sparse=is_sparse):
                    found = (
                        tf.gather(rows, [0, tf.cast(number(), tf.int32)]) if is_sparse else rows * number()
                    )
                    return optimizer.minimize(tf.reduce_sum(tf.square(found * scale)), step)

                update, sess = strategy.experimental_run_v2(train), started()
                for _ in range(2):
                    sess.run(parts(update))
                print(len(parts(update)), names(tf.global_variables()), sess.run(step))
                show("rows", sess.run(parts(rows)))


def case_batch_normalization_and_checkpoints():
    strategy = mirrored()
    with strategy.scope():
        strategy.experimental_run_v2(
            lambda: tf.layers.batch_normalization(data(4, 2) * number(), training=True)
        )
        count = tf.Variable(0.0, name="count", synchronization=Sync.ON_READ, aggregation=Aggregation.SUM)
        added = parts(strategy.experimental_run_v2(lambda: count.assign_add(number())))
        sess, saver = started(), tf.train.Saver()
        sess.run([tf.get_collection(tf.GraphKeys.UPDATE_OPS), added])
        show("means", sess.run(parts(tf.global_variables()[2])))
        path = saver.save(sess, "./model")
        for key, _ in tf.train.list_variables(path):
            show(key, tf.train.load_variable(path, key))
        sess = started()
        saver.restore(sess, path)
        for variable in tf.global_variables():
            show(variable.name, sess.run(parts(variable)))


def case_metrics_count_all_replicas():
    strategy = mirrored()

    def metrics():
        labels, scores = tf.constant([1.0, 0.0, 1.0]), tf.constant([0.2, 0.4, 0.3]) * number()
        return [
            tf.metrics.mean(number(), metrics_collections=["values"]),
            tf.metrics.root_mean_squared_error(labels, scores),
            tf.metrics.precision(labels, scores > 0.5),
            tf.metrics.auc(labels, scores),
            tf.metrics.mean_iou(labels, tf.round(scores), 2),
        ]

    with strategy.scope():
        results, sess = strategy.experimental_run_v2(metrics), started()
        for value, update in results:
            sess.run(parts(update))
            show("value", sess.run(value))
    print(len(tf.get_collection("values")))


def case_moving_averages():
    strategy = mirrored()
    with strategy.scope():
        v, averages = tf.Variable(1.0, name="v"), tf.train.ExponentialMovingAverage(0.5)
        update, sess = strategy.experimental_run_v2(lambda: averages.apply([v])), started()
        sess.run(v.assign(3.0))
        sess.run(parts(update))
        show(str(names(tf.global_variables())), sess.run(parts(averages.average(v))))


def case_losses_are_shares_of_the_whole_batch():
    strategy = mirrored()

    def losses():
        each = tf.constant([1.0, 3.0]) * number()
        return (
            tf.nn.compute_average_loss(each),
            tf.nn.scale_regularization_loss(each),
            tf.losses.compute_weighted_loss(each),
        )

    with strategy.scope():
        show("losses", started().run([parts(loss) for loss in strategy.experimental_run_v2(losses)]))


def case_all_reduce_has_a_gradient():
    strategy = mirrored()

    def slope():
        x = number() * 2
        summed = tf.distribute.get_replica_context().all_reduce(tf.distribute.ReduceOp.SUM, x * x)
        return tf.gradients(summed * number(), x)[0]

    with strategy.scope():
        show("slopes", started().run(parts(strategy.experimental_run_v2(slope))))


def case_uneven_batches():
    strategy = mirrored()
    for dataset in (
        tf.data.Dataset.range(7).batch(3),
        tf.data.Dataset.range(9).batch(4, drop_remainder=True),
    ):
        whole = strategy.make_input_fn_iterator(lambda context, dataset=dataset: dataset)
        for iterator in (
            strategy.experimental_distribute_dataset(dataset).make_initializable_iterator(),
            whole,
        ):
            shares, sess = strategy.experimental_local_results(iterator.get_next()), started()
            sess.run(iterator.initializer)
            print([share.shape.as_list() for share in shares])
            try:
                while True:
                    print([share.tolist() for share in sess.run(shares)])
            except tf.errors.OutOfRangeError:
                print("end")
    raises("unbatched", lambda: strategy.make_dataset_iterator(tf.data.Dataset.range(3)), "not batched")


def case_eager_training():
    tf.enable_eager_execution(tf.ConfigProto(device_count={"CPU": 2}))
    strategy = mirrored()
    with strategy.scope():
        v, optimizer = tf.Variable([1.0, 2.0]), tf.train.MomentumOptimizer(0.1, 0.5)

        def step(rows):
            with tf.GradientTape() as tape:
                loss = tf.reduce_sum(v * v * rows)
            optimizer.apply_gradients([(tape.gradient(loss, v), v)])
            return loss

        for rows in strategy.experimental_distribute_dataset(
            tf.data.Dataset.from_tensor_slices(data(4, 2)).batch(2)
        ):
            show("loss", strategy.reduce("SUM", strategy.experimental_run_v2(step, (rows,))).numpy())
        show("copies", [copy.numpy() for copy in parts(v)])


def case_collective_ops_in_a_group_of_one():
    strategy = tf.distribute.experimental.MultiWorkerMirroredStrategy()
    print(
        strategy.num_replicas_in_sync, strategy.extended.worker_devices, strategy.extended.should_checkpoint
    )
    x, group = tf.constant([[1.0, 2.0]]), dict(group_size=1, group_key=1)
    summed = tf.raw_ops.CollectiveReduce(
        input=x, instance_key=1, merge_op="Add", final_op="Div", subdiv_offsets=[0], **group
    )
    show("sum", started().run(summed))
    print(tf.raw_ops.CollectiveBcastSend(input=x, instance_key=2, shape=[1, 2], **group).shape)
    print(tf.raw_ops.CollectiveBcastRecv(T=tf.float32, instance_key=2, shape=[1, 2], **group).shape)
    print(tf.raw_ops.CollectiveGather(input=x, instance_key=3, shape=[1, 2], **group).shape)


def case_only_some_strategies_isolate_their_sessions():
    experimental = tf.distribute.experimental
    for strategy in [
        tf.distribute.get_strategy(),
        tf.distribute.OneDeviceStrategy(CPUS[0]),
        mirrored(),
        experimental.CentralStorageStrategy(CPUS),
        experimental.MultiWorkerMirroredStrategy(),
    ]:
        print(strategy.update_config_proto(tf.ConfigProto()).isolate_session_state)


def case_cluster_resolvers():
    resolvers = tf.distribute.cluster_resolver
    configured = resolvers.TFConfigClusterResolver()
    print(
        configured.cluster_spec().as_dict(),
        repr(configured.master()),
        configured.task_type,
        configured.task_id,
    )
    cluster = {"worker": ["localhost:1", "localhost:2"]}
    os.environ["TF_CONFIG"] = json.dumps(
        {"cluster": cluster, "task": {"type": "worker", "index": 1}, "rpc_layer": "grpc"}
    )
    simple = resolvers.SimpleClusterResolver(tf.train.ClusterSpec({"worker": ["localhost:3"]}), "localhost:4")
    for resolver in (configured, simple, resolvers.UnionResolver(simple, configured)):
        print(resolver.cluster_spec().as_dict(), resolver.master(), resolver.master("worker", 0, "grpc"))
        print(resolver.task_type, resolver.task_id, resolver.rpc_layer, repr(resolver.environment))
    sparse = resolvers.SimpleClusterResolver(tf.train.ClusterSpec({"worker": {1: "localhost:5"}}))
    raises("clash", resolvers.UnionResolver(configured, sparse).cluster_spec, "Duplicate")
