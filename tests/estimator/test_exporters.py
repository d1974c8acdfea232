import os
import types

import tensorflow as tf

from evergraph.estimator import export_saved_model


def model_fn(features, mode):
    step = tf.train.get_global_step()
    return tf.estimator.EstimatorSpec(
        mode, {"y": tf.identity(features["x"])}, tf.constant(0.0), step.assign_add(1)
    )


def test_the_newest_exports_are_kept_when_many_come_in_one_second(tmp_path, monkeypatch):
    monkeypatch.setattr(export_saved_model, "time", types.SimpleNamespace(time=lambda: 1_500_000_000))
    estimator = tf.estimator.Estimator(model_fn, tmp_path / "model").train(lambda: {"x": [1.0]}, steps=1)
    receiver = tf.estimator.export.build_raw_serving_input_receiver_fn({"x": tf.placeholder(tf.float32, [1])})
    exporter, base = tf.estimator.LatestExporter("latest", receiver, exports_to_keep=2), tmp_path / "a[0]"
    (base / "notes").mkdir(parents=True)

    folders = [exporter.export(estimator, str(base), None, {}, False) for _ in range(5)]

    assert sorted(os.listdir(base)) == ["1500000003", "1500000004", "notes"]
    assert os.fsdecode(folders[-1]) == str(base / "1500000004")
