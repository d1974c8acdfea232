import io

import pytest
import tensorflow as tf
from tensorflow.python import debug as tf_debug


@pytest.fixture
def debugged(session, monkeypatch):
    def start(commands):
        monkeypatch.setattr("sys.stdin", io.StringIO(commands))
        return tf_debug.LocalCLIDebugWrapperSession(session)

    return start


def test_runs_until_a_filter_passes_and_shows_the_culprit(debugged, capsys):
    x = tf.placeholder(tf.float32, [])
    y = tf.exp(tf.log(x, name="culprit"), name="after")
    wrapper = debugged("run -f bad\nrun -f has_inf_or_nan\npt culprit\npt absent\nni culprit\nexit\n")

    assert [wrapper.run(y, {x: 1.0}) for _ in range(3)] == [1, 1, 1]
    with pytest.raises(SystemExit):
        wrapper.run(y, {x: 0.0})

    shown = capsys.readouterr().out
    assert "There is no filter bad" in shown
    assert "culprit:0\tLog" in shown and "after:0" not in shown
    assert "-inf" in shown and "test_debugger.py" in shown


def test_watching_changes_no_result_and_repeats_no_update(debugged):
    count = tf.Variable(0)
    step = tf.cond(count < 1, lambda: count.assign_add(1), lambda: count.assign_add(10))
    wrapper = debugged("run -t 9\n")
    wrapper.run(count.initializer)

    assert [wrapper.run({"n": step})["n"] for _ in range(3)] == [1, 11, 21]


def test_the_end_of_input_ends_the_program_with_a_reason(debugged):
    with pytest.raises(SystemExit, match="standard input"):
        debugged("").run(tf.constant(1))
