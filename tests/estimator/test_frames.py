"""`pandas_input_fn` gives the batches that it gives on 1.15.5."""

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

X = pd.DataFrame({"count": [1, 2, 3], "size": [0.5, 1.5, 2.5], "word": ["u", "v", "é"]}, index=[7, 3, 5])
Y = pd.Series([True, False, True], index=X.index)


def batches(*frames, shuffle=False, **options):
    tensors = tf.estimator.inputs.pandas_input_fn(*frames, batch_size=2, shuffle=shuffle, **options)()
    fetched = []
    with tf.train.MonitoredSession() as session:
        while True:
            fetched.append(tf.nest.map_structure(np.ndarray.tolist, session.run(tensors)))
    return fetched


def test_columns_become_features_and_a_series_the_labels():
    assert batches(X, Y) == [
        ({"count": [1, 2], "size": [0.5, 1.5], "word": [b"u", b"v"]}, [True, False]),
        ({"count": [3], "size": [2.5], "word": ["é".encode()]}, [True]),
    ]


def test_a_frame_of_labels_may_share_names_with_the_features():
    assert batches(X[["count"]], X[["count", "size"]])[1] == ({"count": [3]}, {"count": [3], "size": [2.5]})


def test_batches_run_across_epochs():
    assert [batch["count"] for batch in batches(X, num_epochs=2)] == [[1, 2], [3, 1], [2, 3]]


def test_shuffling_keeps_rows_whole():
    fetched = batches(X, Y, shuffle=True, queue_capacity=None)

    pairs = [pair for features, labels in fetched for pair in zip(features["count"], labels)]
    assert sorted(pairs) == [(1, True), (2, False), (3, True)]


@pytest.mark.parametrize(
    ("frames", "options", "error", "words"),
    [
        (({"size": np.ones(2)},), {}, TypeError, "DataFrame; got dict"),
        ((X["size"],), {}, TypeError, "DataFrame; got Series"),
        ((X.assign(word=["u", None, "v"]),), {}, TypeError, "'word' has missing values"),
        ((X, Y.reset_index(drop=True)), {}, ValueError, "Index for x and y are mismatched"),
        ((X, Y), {"target_column": "size"}, ValueError, "Cannot use name size"),
    ],
)
def test_bad_frames_are_named(frames, options, error, words):
    with pytest.raises(error, match=words):
        batches(*frames, **options)
