import io

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

from evergraph.saving import file_writer


def steps_in(folder):
    return [
        [event.step for event in tf.train.summary_iterator(path)][1:] for path in sorted(folder.iterdir())
    ]


def test_events_are_on_disk_at_once_and_writers_never_share_a_file(tmp_path):
    first, second = tf.summary.FileWriter(tmp_path), tf.summary.FileWriter(tmp_path)
    first.add_summary(tf.Summary(), 1)
    second.add_summary(tf.Summary(), 2)
    first.close()
    first.add_summary(tf.Summary(), 3)
    first.reopen()
    first.add_summary(tf.Summary(), 4)

    assert steps_in(tmp_path) == [[1], [2], [4]]


# The levels are those that 1.15.5 gives.
@pytest.mark.parametrize(
    ("pixels", "levels"),
    [
        ([[0], [1], [2], [np.nan]], [0, 127, 255, 255]),
        ([[-1, 1, 2], [0.3, np.inf, 50]], [[64, 191, 255], [255, 0, 0]]),
        ([[1e-7], [0]], [0, 0]),
    ],
)
def test_float_images_are_stretched_and_bad_pixels_marked(session, pixels, levels):
    summary = tf.Summary.FromString(session.run(tf.summary.image("a", np.float32([[pixels]]))))

    decoded = Image.open(io.BytesIO(summary.value[0].image.encoded_image_string))

    assert np.asarray(decoded).tolist() == [levels]


def test_the_projector_takes_a_writer(tmp_path):
    from tensorflow.contrib.tensorboard.plugins import projector

    config = projector.ProjectorConfig(embeddings=[{"tensor_name": "words"}])
    projector.visualize_embeddings(tf.summary.FileWriter(tmp_path), config)

    assert 'tensor_name: "words"' in (tmp_path / "projector_config.pbtxt").read_text()


def test_writers_that_start_at_once_have_a_file_each(tmp_path, monkeypatch):
    opening, others = file_writer.TFRecordWriter, [tmp_path]

    def let_another_start_first(path):
        if others:
            tf.summary.FileWriter(others.pop()).close()
        return opening(path)

    monkeypatch.setattr(file_writer, "TFRecordWriter", let_another_start_first)
    tf.summary.FileWriter(tmp_path).close()

    assert len(list(tmp_path.iterdir())) == 2
