"""Real processes on loopback."""

import contextlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from evergraph import errors, tf
from evergraph.distribute import multi_worker, peers
from tests.distribute import worker
from tests.distribute.outsiders import environment_with_home
from tests.ports import free_port


def tf_configs():
    cluster = {"chief": [f"127.0.0.1:{free_port()}"], "worker": [f"127.0.0.1:{free_port()}"]}
    return [json.dumps({"cluster": cluster, "task": {"type": job, "index": 0}}) for job in cluster]


@pytest.fixture
def chief(monkeypatch):
    """The strategy of a chief whose one worker never starts."""
    monkeypatch.setenv("TF_CONFIG", tf_configs()[0])
    monkeypatch.setenv("EVERGRAPH_COLLECTIVE_TIMEOUT", "0.5")
    yield tf.distribute.experimental.MultiWorkerMirroredStrategy()
    peers.join(peers.Membership())


@pytest.fixture(scope="module")
def configured_run(tmp_path_factory, pytestconfig):
    folder = tmp_path_factory.mktemp("workers")
    command = [sys.executable, "-m", worker.__name__, str(folder), "fail"]
    # Neither finds a secret, and they race to make it.
    environment = environment_with_home(folder / "home")
    processes = [
        subprocess.Popen(command, env=environment | {"TF_CONFIG": each}, cwd=pytestconfig.rootpath)
        for each in tf_configs()
    ]
    try:
        assert [process.wait(120) for process in processes] == [0, -9]
    finally:
        for process in processes:
            process.kill()
    return folder


def assert_equal_to_one_process(folder):
    first, second = (json.loads((folder / f"{rank}.json").read_text()) for rank in range(2))
    alone = worker.trained(tf.distribute.MirroredStrategy(["/cpu:0"]), start=0)

    assert first == second
    np.testing.assert_allclose(np.concatenate(first), np.concatenate(alone), rtol=1e-5, atol=1e-6)


def test_two_workers_under_tf_config_equal_one_process_with_the_joined_batch(configured_run):
    assert_equal_to_one_process(configured_run)


def test_two_workers_under_torchrun_equal_one_process_with_the_joined_batch(tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    meeting = ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    subprocess.run([*launcher, *meeting, worker.__file__, str(tmp_path)], check=True, timeout=120)

    assert_equal_to_one_process(tmp_path)


def test_workers_whose_sessions_use_servers_keep_their_own_copies(configured_run):
    for rank in range(2):
        served, plain = (
            json.loads((configured_run / f"{way}{rank}.json").read_text()) for way in ("served", "")
        )
        np.testing.assert_allclose(np.concatenate(served), np.concatenate(plain), rtol=1e-5, atol=1e-6)


def test_a_checkpoint_has_the_mean_of_all_workers_if_all_save_and_else_the_chief_s(configured_run):
    chief, other = (json.loads((configured_run / f"means{rank}.json").read_text()) for rank in range(2))

    assert chief == [1.5, 1.0, 2.0, 1.0, 2.0]
    assert other == [1.5, 2.0, 2.0]


def test_a_python_number_is_not_taken_for_the_mean_of_all_workers(chief):
    with pytest.raises(ValueError, match="across workers"):
        chief.reduce("MEAN", 1.0)


def test_workers_with_several_replicas_still_average_a_plain_tensor(chief):
    mean = tf.contrib.distribute.CollectiveAllReduceStrategy(2).reduce("MEAN", tf.constant(1.0))

    assert "CollectiveReduce" in {op.type for op in mean.graph.get_operations()}


@pytest.mark.parametrize("total", [5, -5, 1])
def test_the_shares_of_an_integer_sum_add_up(total, tmp_path):
    strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1", "/cpu:2"])
    with strategy.scope(), tf.Session(config=tf.ConfigProto(device_count={"CPU": 3})) as session:
        kind = {"synchronization": tf.VariableSynchronization.ON_READ, "trainable": False}
        count = tf.Variable(0, aggregation=tf.VariableAggregation.SUM, **kind)
        saver = tf.train.Saver()
        session.run(count.assign(total))
        saver.restore(session, saver.save(session, str(tmp_path / "model")))
        assert session.run(count) == total
        count.load(total + 2, session)
        assert session.run(count) == total + 2


@pytest.fixture(scope="module")
def shares(configured_run):
    """For each dataset and each of two epochs, what the two workers got."""
    first, second = (json.loads((configured_run / f"shares{rank}.json").read_text()) for rank in range(2))
    return {name: list(zip(first[name], second[name])) for name in first}


@pytest.mark.parametrize(
    "name",
    [
        "shuffle",
        "seed of its own",
        "list_files",
        "sample",
        "inner shuffle",
        "random op",
        "random tensor",
        "generator",
        "sharded shuffle",
        "sharded list_files",
        "sharded inner shuffle",
    ],
)
def test_the_workers_together_see_each_example_once_in_an_epoch(shares, name):
    for first, second in shares[name]:
        assert first and second
        assert sorted(first + second) == list(range(24))


def test_a_shared_shuffle_changes_with_each_epoch(shares):
    assert shares["shuffle"][0] != shares["shuffle"][1]
    assert shares["sharded shuffle"][0] != shares["sharded shuffle"][1]


def test_workers_that_each_read_everything_shuffle_in_their_own_ways(shares):
    first, second = shares["unsharded"][0]
    assert sorted(first) == sorted(second) == list(range(24))
    assert first != second


def test_sparse_strings_and_errors_from_the_chiefs_generator_reach_all_workers(shares):
    assert shares["sparse"][0] == ([1, 1, 1, "ValueError:"], [1, "ValueError:"])


def test_a_graph_with_shared_input_can_be_imported(configured_run):
    tf.train.import_meta_graph(str(configured_run / "files0" / "graph.meta"))
    agreeing = [op for op in tf.get_default_graph().get_operations() if op.type == "AutoShardDataset"]
    assert {op.attrs["_agreement"] for op in agreeing} == {"elements", "order", "shards"}


def test_workers_at_different_ops_get_an_error_and_can_go_on(configured_run):
    seen = json.loads((configured_run / "failures.json").read_text())["seen"]

    assert seen[:2] == ["InvalidArgumentError", [2.0, 2.0]]


def test_a_killed_peer_is_noticed_at_once(configured_run):
    failures = json.loads((configured_run / "failures.json").read_text())

    assert failures["seen"][2] == "UnavailableError"
    assert failures["waited"] < 10


def test_a_peer_that_never_comes_is_an_error_after_the_timeout(chief, session):
    with chief.scope():
        v = tf.Variable(1.0)

    for _ in range(2):  # The first attempt must let go of the port.
        with pytest.raises(errors.UnavailableError, match="Timed out"):
            session.run(v.initializer)


def test_a_worker_with_another_home_folder_is_told_what_to_copy_and_the_chief_waits_on(monkeypatch, tmp_path):
    chiefs, others = tf_configs()
    monkeypatch.setenv("TF_CONFIG", chiefs)
    monkeypatch.setattr(peers, "_joined", peers.joined_peers())
    with tf.distribute.experimental.MultiWorkerMirroredStrategy().scope():
        v = tf.Variable(1.0)
    monitored = (
        "from evergraph import tf\n"
        "with tf.distribute.experimental.MultiWorkerMirroredStrategy().scope(): tf.Variable(1.0)\n"
        "tf.train.MonitoredTrainingSession()"
    )
    environment = environment_with_home(tmp_path) | {"TF_CONFIG": others}

    with ThreadPoolExecutor() as pool, contextlib.closing(tf.Session()) as session:
        waiting = pool.submit(session.run, v.initializer)
        outsider = subprocess.run(
            [sys.executable, "-c", monitored], env=environment, capture_output=True, text=True, timeout=120
        )
        assert not waiting.done()

    assert "UnauthenticatedError" in outsider.stderr and f"to {tmp_path}" in outsider.stderr
    assert isinstance(waiting.exception(), errors.CancelledError)


@pytest.mark.parametrize("communication", ["AUTO", "RING", "NCCL"])
def test_nccl_is_used_only_when_it_is_asked_for(chief, communication):
    choice = tf.distribute.experimental.CollectiveCommunication[communication]
    strategy = tf.distribute.experimental.MultiWorkerMirroredStrategy(choice)

    strategy.reduce("SUM", tf.ones([2]))

    (op,) = [op for op in tf.get_default_graph().get_operations() if op.type == "CollectiveReduce"]
    assert op.get_attr("communication_hint") == communication.lower().encode()


def test_gradients_travel_in_buckets_of_one_dtype_and_a_limited_size(chief, monkeypatch):
    monkeypatch.setattr(multi_worker, "BUCKET_BYTES", 32)
    values = [tf.ones([3]), tf.ones([2], tf.float64), tf.ones([2, 2]), tf.ones([5])]

    sums = chief.extended.batch_reduce_to("SUM", [(value, "/cpu:0") for value in values])

    sent = [op.inputs[0] for op in tf.get_default_graph().get_operations() if op.type == "CollectiveReduce"]
    assert sorted(tensor.dims for tensor in sent) == [(2,), (5,), (7,)]
    assert [each.dims for each in sums] == [value.dims for value in values]


@pytest.mark.parametrize(("auto_shard", "expected"), [(True, [[0, 1], [4, 5]]), (False, [[0, 1], [2, 3]])])
def test_a_worker_takes_its_rows_of_each_batch_unless_sharding_is_off(chief, session, auto_shard, expected):
    options = tf.data.Options()
    options.experimental_distribute.auto_shard = auto_shard
    batches = chief.make_dataset_iterator(tf.data.Dataset.range(8).batch(4).with_options(options))
    rows = batches.get_next()
    session.run(batches.initializer)

    assert [session.run(rows).tolist() for _ in range(2)] == expected


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("{'cluster': {}}", "not valid JSON"),
        ('{"cluster": {"worker": ["127.0.0.1:1"]}}', "task_type"),
        ('{"cluster": {"worker": ["127.0.0.1"]}, "task": {"type": "worker", "index": 0}}', "host:port"),
        ('{"cluster": {"worker": ["127.0.0.1:1"]}, "task": {"type": "worker", "index": 3}}', "worker:3"),
    ],
)
def test_a_bad_tf_config_names_its_fault(monkeypatch, config, message):
    monkeypatch.setenv("TF_CONFIG", config)

    with pytest.raises(ValueError, match=message):
        tf.distribute.experimental.MultiWorkerMirroredStrategy()
