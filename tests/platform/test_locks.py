import logging

from evergraph.platform.locks import locking_folder_of


def test_a_program_that_logs_everything_hears_nothing_of_the_lock(tmp_path, caplog):
    with caplog.at_level(logging.DEBUG), locking_folder_of(tmp_path / "model"):
        assert (tmp_path / ".checkpoint.lock").exists()

    assert not caplog.records
