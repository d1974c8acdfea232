import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evergraph import tf
from evergraph.distribute.servers import claims, placement, service
from evergraph.runtime import devices
from evergraph.runtime.devices import LocalDevice

both_kinds = pytest.mark.parametrize("resource", [False, True], ids=["ref", "resource"])


def model(optimizer, resource):
    with tf.variable_scope("model", use_resource=resource):
        table = tf.get_variable("table", initializer=np.float32(np.arange(12).reshape(6, 2)) / 10)
        kernel = tf.get_variable("kernel", initializer=np.float32([[1, -1], [0.5, 2]]))
        bias = tf.get_variable("bias", initializer=np.float32([0.1, 0.2]))
    loss = tf.reduce_sum(tf.tanh(tf.nn.embedding_lookup(table, [1, 4, 1]) @ kernel + bias) ** 2)
    return optimizer.minimize(loss, tf.train.get_or_create_global_step())


def after_three_runs(build, target="", servers=0):
    with tf.Graph().as_default(), tf.device(tf.train.replica_device_setter(servers)):
        fetch = build()
        with tf.Session(target) as session:
            session.run(tf.global_variables_initializer())
            results = [session.run(fetch) for _ in range(3)]
            return tf.nest.flatten([results, session.run(tf.global_variables())])


def assert_same_as_local(build, worker):
    served, local = after_three_runs(build, worker.sess_str, 2), after_three_runs(build)
    for got, expected in zip(served, local, strict=True):
        if expected is not None:
            assert got.dtype == expected.dtype
            np.testing.assert_allclose(got, expected, rtol=1e-5)


@both_kinds
@pytest.mark.parametrize("name", ["GradientDescent", "Adam", "Adagrad", "Adadelta", "RMSProp", "Ftrl"])
def test_optimizers_give_the_weights_of_a_local_session(worker, name, resource):
    assert_same_as_local(lambda: model(getattr(tf.train, name + "Optimizer")(0.1), resource), worker)


@both_kinds
def test_updates_and_lookups_work_in_branches_and_loops(worker, resource):
    def build():
        count, other = (tf.Variable(0, use_resource=resource) for _ in range(2))
        table = tf.Variable([1.0, 2.0, 3.0], use_resource=resource)

        def body(index, total):
            with tf.control_dependencies([tf.assign_add(other, 2)]):
                return index + 1, total + tf.gather(table, index) * tf.reduce_sum(table)

        total = tf.while_loop(lambda index, _: index < 3, body, [0, 0.0])[1]
        added = lambda amount: lambda: tf.identity(tf.assign_add(count, amount))
        chosen = tf.cond(count.read_value() < 2, added(1), added(10))
        return total, chosen, tf.convert_to_tensor(tf.gradients(total, table)[0])

    assert_same_as_local(build, worker)


@both_kinds
def test_slices_scatters_and_counters_run_on_the_server(worker, resource):
    def build():
        first, second, third = (tf.Variable(np.ones([3, 2]), use_resource=resource) for _ in range(3))
        copy = tf.Variable(first.initialized_value() * 2, use_resource=resource)
        return (
            first[1:, 0].assign([5, 6]),
            tf.scatter_mul(second, [0, 0], np.full([2, 2], 2.0)),
            tf.scatter_nd_add(third, [[2, 1]], np.float64([3])),
            tf.gather_nd(copy, [[0, 1]]),
            tf.Variable(0, use_resource=resource).count_up_to(5),
        )

    assert_same_as_local(build, worker)


@pytest.mark.parametrize(
    "value",
    [
        np.array([b"", b"a\0b"], object),
        b"one",
        np.float16([1.5]),
        True,
        np.zeros([0, 3]),
        2j,
        np.uint8([255]),
    ],
    ids=repr,
)
def test_values_survive_the_wire(worker, value):
    with tf.device("/job:ps"):
        variable = tf.Variable(value)
    worker.run(variable.initializer)
    np.testing.assert_array_equal(worker.run(variable), value)


@both_kinds
def test_a_step_takes_two_round_trips_and_moves_only_its_rows(worker, traffic, resource):
    with tf.device(tf.train.replica_device_setter(1)):
        table = tf.Variable(tf.ones([10000, 8]), use_resource=resource)
        scales = [tf.Variable(1.0, use_resource=resource) for _ in range(5)]
        loss = tf.reduce_sum(tf.nn.embedding_lookup(table, [3, 7]) ** 2) * tf.add_n(scales)
        train = tf.train.AdagradOptimizer(0.1).minimize(loss, tf.train.get_or_create_global_step())
    worker.run(tf.global_variables_initializer())
    traffic.clear()
    worker.run(train)
    assert len(traffic) == 2 and sum(traffic) < 1000
    assert np.flatnonzero(worker.run(table)[:, 0] != 1).tolist() == [3, 7]


def test_a_batch_past_the_message_limit_goes_in_parts(make_cluster, monkeypatch):
    monkeypatch.setenv("EVERGRAPH_MAX_MESSAGE_MB", "0.1")
    with tf.device("/job:ps"):
        variables = [tf.Variable(tf.fill([10000], index)) for index in range(6)]
    with tf.Session(make_cluster()[0][0].target) as session:
        session.run(tf.global_variables_initializer())
        assert [value[-1] for value in session.run(variables)] == list(range(6))


def test_locked_updates_from_several_workers_all_count(make_cluster):
    workers, _ = make_cluster(3)
    with tf.device("/job:ps"):
        total = tf.Variable(tf.zeros([2000]))
    updates = tf.assign_add(total, tf.ones([2000]), True).op, tf.scatter_add(total, [5], [1.0], True).op
    sessions = [tf.Session(worker.target) for worker in workers]
    sessions[0].run(total.initializer)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda session: [session.run(updates) for _ in range(50)], sessions))
    assert sessions[1].run(total)[4:7].tolist() == [150, 300, 150]


@pytest.mark.parametrize("device", ["", "/job:ps/task:1"])
def test_state_outlives_sessions_until_its_container_is_reset(worker, device):
    with tf.device(device):
        kept = tf.Variable(1)
        with tf.container("trial"):
            dropped = tf.Variable(2)
    worker.run(tf.global_variables_initializer())
    assert tf.Session(worker.sess_str).run([kept, dropped]) == [1, 2]

    tf.Session.reset(worker.sess_str, ["trial"])

    with pytest.raises(tf.errors.AbortedError, match="restarted or reset"):
        worker.run(kept)
    with tf.Session(worker.sess_str) as session:
        with pytest.raises(tf.errors.FailedPreconditionError, match="uninitialized") as caught:
            session.run([kept, dropped])
        assert session.run(kept) == 1
    assert caught.value.op is dropped.op or not device


def test_a_client_elsewhere_shares_the_variables_of_its_target(make_cluster, traffic):
    (server,), _ = make_cluster(1, 0)
    variable = tf.Variable(7)
    tf.Session(server.target).run(variable.initializer)
    assert not traffic
    # Another spelling of the address is not recognized as this process.
    with tf.Session(server.target.replace("localhost", "127.0.0.1")) as client:
        assert client.run(variable.assign_add(1)) == 8 and traffic
        assert client.list_devices()[0].name == "/job:worker/replica:0/task:0/device:CPU:0"


def test_a_shared_queue_joins_sessions_and_loses_nothing_to_a_timeout(worker):
    with tf.device("/job:ps"):
        queue = tf.FIFOQueue(5, [tf.int32, tf.string], [(), ()], shared_name="work")
    take, put = queue.dequeue(), queue.enqueue_many([[1, 2, 3], ["a", "b", "c"]])
    with pytest.raises(tf.errors.DeadlineExceededError):
        worker.run(take, options=tf.RunOptions(timeout_in_ms=50))
    assert tf.Session(worker.sess_str).run([take, put])[0] == [1, b"a"]
    worker.run(queue.close())
    assert worker.run(queue.dequeue_up_to(9))[1].tolist() == [b"b", b"c"]
    with pytest.raises(tf.errors.OutOfRangeError):
        worker.run(take)


def test_a_saver_restores_variables_on_several_servers(worker, tmp_path):
    with tf.device(tf.train.replica_device_setter(2)):
        variable = tf.get_variable("v", [4, 2], partitioner=tf.fixed_size_partitioner(2))
    saver = tf.train.Saver(sharded=True)
    worker.run(tf.global_variables_initializer())
    saved, path = worker.run(variable.as_tensor()), saver.save(worker, str(tmp_path / "model"))
    worker.run(tf.global_variables_initializer())
    saver.restore(worker, path)
    np.testing.assert_array_equal(
        worker.run(tf.nn.embedding_lookup(list(variable), [0, 3], "div")), saved[::3]
    )


def test_a_function_can_read_a_remote_variable_but_not_change_it(worker):
    with tf.device("/job:ps"):
        variable = tf.Variable(3, use_resource=True)
    worker.run(variable.initializer)

    def mapped(function):
        iterator = tf.data.make_initializable_iterator(tf.data.Dataset.from_tensors(2).map(function))
        worker.run(iterator.initializer)
        return worker.run(iterator.get_next())

    assert mapped(lambda x: x * variable) == 6
    with pytest.raises(tf.errors.UnimplementedError, match="can only be read whole"):
        mapped(variable.assign_add)


def test_a_table_serves_one_process_and_is_refused_to_a_second(make_cluster, monkeypatch):
    workers, _ = make_cluster(2)
    with tf.device("/job:ps"):
        table = tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, -1, -2, -3)
        fixed = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer([1], [2]), -1)
    area = tf.contrib.staging.StagingArea([tf.int32])
    first, second = (tf.Session(worker.target) for worker in workers)
    first.run([table.insert(np.int64([1]), np.int64([2])), fixed.initializer, area.put([1])])
    assert second.run(table.size()) == 1

    monkeypatch.setattr(claims, "_ORIGIN", "another process")
    stranger = tf.Session(workers[1].target)
    with pytest.raises(tf.errors.UnimplementedError, match="holds only variables"):
        stranger.run(table.size())
    assert stranger.run([fixed.initializer, area.size()]) == [None, 0]
    tf.Session.reset(workers[1].target)
    assert tf.Session(workers[1].target).run(table.size()) == 0


def test_a_resolver_asks_another_task_for_its_accelerators(make_cluster, monkeypatch):
    workers, _ = make_cluster(2, 0)
    cluster = {"worker": [worker.target.removeprefix("grpc://") for worker in workers]}
    config = {"cluster": cluster, "task": {"type": "worker", "index": 0}, "rpc_layer": "grpc"}
    monkeypatch.setenv("TF_CONFIG", json.dumps(config))
    gpus = [LocalDevice(f"/device:GPU:{index}", "GPU", 0) for index in range(3)]
    monkeypatch.setattr(service, "list_local_devices", lambda config: gpus)
    monkeypatch.setattr(devices, "accelerators", list)
    resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()

    assert resolver.num_accelerators("worker", 0) == {}
    assert resolver.num_accelerators() == {"GPU": 3}
    monkeypatch.setattr(placement, "SERVICES", {})  # As when the other task is another process.
    assert resolver.num_accelerators("worker", 1) == {"GPU": 3}


def test_what_a_cluster_cannot_do_is_named(worker):
    with tf.device("/job:ps/task:7"):
        variable = tf.Variable(1)
    with pytest.raises(tf.errors.InvalidArgumentError, match="Cannot assign a device"):
        worker.run(variable.initializer)
    with pytest.raises(tf.errors.NotFoundError, match="No session factory"):
        tf.Session("localhost:2222")
