import os
import re
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from evergraph import tf
from evergraph.distribute import secret
from evergraph.distribute.credentials import Credentials


@pytest.fixture(autouse=True)
def path(monkeypatch, tmp_path):
    for name in "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA":
        monkeypatch.setenv(name, str(tmp_path / "config"))
    return secret.secret_path()


def test_the_first_use_makes_a_private_file_that_stays(path):
    usual = os.umask(0)
    try:
        first = secret.users_secret().text
    finally:
        os.umask(usual)

    assert re.fullmatch("[0-9a-f]{64}", first) and secret.users_secret().text == first
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    assert list(path.parent.iterdir()) == [path]


def test_tasks_that_start_together_get_one_secret(monkeypatch):
    all_have_drafts, link = threading.Barrier(8), os.link
    monkeypatch.setattr(os, "link", lambda *paths: (all_have_drafts.wait(30), link(*paths)))

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: secret.users_secret(), range(8)))) == 1


@pytest.mark.parametrize("saved_as", ["{}", "{}\n\n", "{}\r\n", "\ufeff{}\r\n", " {} "])
def test_a_copy_means_the_same_however_it_was_saved(path, saved_as):
    text = secret.users_secret().text
    path.write_bytes(saved_as.format(text).encode())

    assert secret.users_secret().text == text


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"\r\n", "is empty"), ("a".encode("utf-16"), "read as text")]
)
def test_a_damaged_file_is_named_and_left_alone(path, content, cause):
    secret.users_secret()
    path.write_bytes(content)

    with pytest.raises(tf.errors.FailedPreconditionError, match=f"{re.escape(str(path))}.*{cause}"):
        tf.train.Server.create_local_server()
    assert path.read_bytes() == content


@pytest.mark.parametrize("mode", [0o640, 0o604, 0o620])
def test_a_file_that_is_open_to_others_is_refused(path, mode):
    secret.users_secret()
    path.chmod(mode)

    with pytest.raises(tf.errors.PermissionDeniedError, match=re.escape(f"chmod 600 {path}")):
        tf.train.Server.create_local_server()


def test_without_a_folder_to_write_a_process_still_reaches_its_own_servers(tmp_path, monkeypatch, caplog):
    (tmp_path / "config").touch()  # Stops even root, who can write to a read-only folder.
    (worker,), (server,) = tf.test.create_local_cluster(1, 1)
    with tf.device("/job:ps"):
        five = tf.Variable(0).assign(5)

    assert tf.Session(worker.target).run(five) == 5
    assert caplog.text.count("could not be made") == 1
    monkeypatch.setattr(secret, "_UNSAVED", {})  # As in another process.
    with pytest.raises(tf.errors.UnauthenticatedError, match=r"could not be made.*EVERGRAPH_CLUSTER_TOKEN"):
        tf.Session(worker.target).run(five)
    for each in worker, server:
        each.stop()


def test_a_token_needs_no_file(path, monkeypatch):
    monkeypatch.setenv("EVERGRAPH_CLUSTER_TOKEN", "sésame")

    assert "sésame" not in repr(Credentials.from_environment())
    assert not path.parent.exists()
