"""The values are 1.15.5's. They are no recorded case, since there the constructor contacts a cloud host."""

import pytest
import tensorflow as tf

Resolver = tf.distribute.cluster_resolver.TPUClusterResolver
FIRST, SECOND = "127.0.0.1:8470", "127.0.0.1:8471"


@pytest.mark.parametrize("name", ["", "local"])
def test_a_local_name_is_its_own_master_and_has_no_cluster(name):
    resolver = tf.contrib.cluster_resolver.TPUClusterResolver(name, zone="z", project="p")

    assert resolver.master() == resolver.get_master() == resolver.master("worker", 1) == name
    assert (resolver.cluster_spec(), resolver.get_job_name(), resolver.rpc_layer) == (None, None, None)
    assert (resolver.environment, resolver.task_type, resolver.task_id) == ("google", "worker", 0)


@pytest.mark.parametrize(
    ("tpu", "options", "cluster"),
    [
        (f"grpc://{FIRST}", {}, {"worker": [FIRST]}),
        ([f"grpc://{FIRST}"], {"job_name": "tpu_worker"}, {"tpu_worker": [FIRST]}),
        (f"grpc://{FIRST},grpc://{SECOND}", {}, {"worker": [FIRST, SECOND]}),
        (
            f"grpc://{FIRST}",
            {"coordinator_name": "host", "coordinator_address": SECOND},
            {"worker": [FIRST], "host": [SECOND]},
        ),
    ],
)
def test_addresses_make_a_cluster(tpu, options, cluster):
    resolver = Resolver(tpu, **options)
    config = tf.contrib.tpu.RunConfig(cluster=resolver)

    assert resolver.cluster_spec().as_dict() == cluster
    assert resolver.master("worker", 1) == config.master == config.evaluation_master == f"grpc://{FIRST}"
    assert resolver.master(rpc_layer="other") == f"other://{FIRST}"
    assert tf.train.ClusterSpec(config.session_config.cluster_def).as_dict() == cluster


def test_a_cloud_name_says_what_it_needs():
    with pytest.raises(NotImplementedError, match=r"Google Cloud .* 'my-tpu'"):
        Resolver("my-tpu")


def test_without_a_name_the_environment_gives_one(monkeypatch):
    monkeypatch.delenv("KUBE_GOOGLE_CLOUD_TPU_ENDPOINTS", raising=False)
    monkeypatch.setenv("TPU_NAME", "local")
    assert Resolver().master() == "local"

    monkeypatch.delenv("TPU_NAME")
    with pytest.raises(ValueError, match="provide a TPU Name"):
        Resolver()


def test_a_config_takes_a_master_or_a_cluster():
    with pytest.raises(ValueError, match="Both master and cluster"):
        tf.contrib.tpu.RunConfig(master="", cluster=Resolver(""))


def test_an_estimator_trains_with_an_empty_name(tmp_path):
    def model_fn(features, mode):
        train = tf.train.get_global_step().assign_add(1)
        return tf.contrib.tpu.TPUEstimatorSpec(mode, loss=features, train_op=train)

    config = tf.contrib.tpu.RunConfig(cluster=Resolver(""), model_dir=tmp_path)
    estimator = tf.contrib.tpu.TPUEstimator(model_fn, config=config, use_tpu=False, train_batch_size=2)

    estimator.train(lambda params: tf.constant(1.0), steps=2)

    assert estimator.get_variable_value("global_step") == 2
