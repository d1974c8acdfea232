"""The state file as people edit and move it."""

import shutil

import pytest

from evergraph import tf


@pytest.fixture
def saver(session):
    tf.Variable(1.0).initializer.run()
    return tf.train.Saver()


def save(saver, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return saver.save(tf.get_default_session(), path, write_meta_graph=False)


@pytest.mark.parametrize(
    ("stored", "name"),
    [
        ("m-1", "m-1"),
        ("café", "café"),
        (r"caf\303\251", "café"),
        (r"new\\test", "new/test"),
        (r"new\test", "new/test"),
        (r".\2019\x", "./2019/x"),
        ("lr=[1,2]/m", "lr=[1,2]/m"),
    ],
)
def test_a_state_file_from_notepad(saver, tmp_path, stored, name):
    save(saver, tmp_path / name)
    (tmp_path / "checkpoint").write_bytes(f'model_checkpoint_path: "{stored}" \r\n\r\n'.encode("utf-8-sig"))

    assert tf.train.latest_checkpoint(tmp_path) == f"{tmp_path}/{name}"


def test_another_encoding_is_named(tmp_path):
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "m"', encoding="utf-16")

    with pytest.raises(ValueError, match="checkpoint is not UTF-8"):
        tf.train.get_checkpoint_state(tmp_path)


def test_a_moved_folder_points_to_the_files_beside_the_state(saver, session, tmp_path):
    save(saver, tmp_path / "old/m-3")
    moved = shutil.move(tmp_path / "old", tmp_path / "new")
    beside = f"holds these checkpoints: {moved}/m-3"

    with pytest.raises(tf.errors.NotFoundError, match=beside):
        tf.train.latest_checkpoint(moved)
    with pytest.raises(tf.errors.NotFoundError, match=beside):
        saver.restore(session, tf.train.get_checkpoint_state(moved).model_checkpoint_path)


def test_a_path_from_another_system_points_to_them_too(saver, tmp_path, caplog):
    save(saver, tmp_path / "m-3")
    (tmp_path / "checkpoint").write_text(r'model_checkpoint_path: "C:\Users\ann\m-3"')

    assert tf.train.latest_checkpoint(tmp_path) is None
    assert f"holds these checkpoints: {tmp_path}/m-3" in caplog.text
