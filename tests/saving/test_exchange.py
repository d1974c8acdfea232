import subprocess

from tests.saving import exchange


def test_tensorflow_reads_our_files_and_we_read_its(tf1_python, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    theirs.mkdir()
    exchange.write(str(ours))

    done = subprocess.run([tf1_python, exchange.__file__, ours, theirs], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    exchange.check(str(theirs))
