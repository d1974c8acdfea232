"""Each program prints what its own release of TensorFlow printed. Shims need a child process."""

import functools
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from tests.recordings import read_sections, same_text

PROGRAMS = Path(__file__).parent / "programs"
CASES = [(path.stem, case) for path in sorted(PROGRAMS.glob("*.expected")) for case in read_sections(path)]


def run(*arguments, cwd=None):
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith("EVERGRAPH_TENSORFLOW")
    }
    command = [sys.executable, "-m", "evergraph", "run", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=280)


@functools.cache
def outcome(stem):
    # Nothing in the program for 1.14 shows its release. The others' code does.
    return run(*["--tensorflow", "1.14"] * (stem == "release_1_14"), PROGRAMS / f"{stem}.py")


@pytest.mark.parametrize(("stem", "case"), CASES)
def test_prints_what_its_release_printed(stem, case):
    finished = outcome(stem)
    assert finished.returncode == 0, finished.stderr[-3000:]
    got = finished.stdout.partition(f"=== {case}\n")[2].partition("===")[0].splitlines()
    want = read_sections(PROGRAMS / f"{stem}.expected")[case].splitlines()
    assert len(got) == len(want)
    assert [(a, b) for a, b in zip(got, want) if not same_text(a, b, 1e-4, 3e-5)] == []


def test_the_release_and_each_old_form_are_said_once():
    said = outcome("release_0_12").stderr
    assert (
        said.count("evergraph: This program gets the behaviour of TensorFlow 0.12, since release_0_12.py")
        == 1
    )
    assert said.count("ShimWarning: This form of tf.concat was removed after TensorFlow 0.12") == 1
    assert "MistakeWarning" not in said
    assert "evergraph:" not in outcome("release_1_14").stderr


def test_nothing_is_said_to_a_program_for_1_15():
    said = outcome("release_1_15").stderr
    assert "evergraph:" not in said and "ShimWarning" not in said
    assert "release_1_15.py" in next(line for line in said.splitlines() if "MistakeWarning" in line)


def write(path, text):
    path.write_text(textwrap.dedent(text))
    return path


def test_what_only_an_earlier_release_accepted_works_under_1_15(tmp_path):
    script = write(
        tmp_path / "mixed.py",
        """
        import tensorflow as tf
        from evergraph.legacy.tensorflow import rows, table

        FLAGS = tf.app.flags.FLAGS
        tf.flags.DEFINE_integer("limit", 0.5, "")
        tf.flags.DEFINE_integer("epochs", 1, "")
        assert FLAGS._parse_flags() == ["--unknown"]
        FLAGS.added = [1]
        assert (FLAGS.limit, FLAGS.epochs, FLAGS.flag_values_dict()["added"]) == (0.5, 2, [1])

        stack = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.BasicRNNCell(2)] * 3)
        tf.nn.static_rnn(stack, [tf.zeros([1, 5])] * 2, dtype=tf.float32)
        assert [v.shape.as_list() for v in tf.trainable_variables()[::2]] == [[7, 2], [4, 2], [4, 2]]

        image = tf.image.resize_images(tf.image.per_image_whitening(tf.ones([2, 2, 3], tf.uint8)), 4, 5)
        assert (image.shape, image.dtype) == ([4, 5, 3], tf.float32)
        assert tf.contrib.data.Iterator.from_dataset(tf.data.Dataset.range(2)).initializer
        assert tf.data.Dataset().from_tensor_slices([1.0]).output_types == tf.float32

        from tensorflow.contrib.keras.python.keras.layers import Dense
        from tensorflow.python.keras._impl.keras import backend
        assert Dense is tf.keras.layers.Dense and backend.floatx() == "float32"

        for row in table.NAMES:
            assert row.name == "tf.contrib.keras.python" or eval(row.name) is not None, row
        for row in table.CALLS + table.CHANGES:
            rows.load(row.source or "os")
            if row.name.startswith("tf."):
                found = eval(row.name)
                parts = (found.__init__, found.__new__) if isinstance(found, type) else [found]
                assert any(hasattr(part, "__wrapped__") for part in parts), row
        """,
    )
    finished = run("--tensorflow", "1.15", script, "--epochs=2", "--unknown")
    assert finished.returncode == 0, finished.stderr[-3000:]


def test_a_stale_readme_breaks_no_cells_that_only_later_releases_allow(tmp_path):
    write(tmp_path / "README.md", "Needs TensorFlow 1.0.")
    script = write(
        tmp_path / "two.py",
        """
        import tensorflow as tf
        x, cells = tf.ones([1, 2]), [tf.nn.rnn_cell.BasicRNNCell(2) for _ in range(2)]
        for step in range(2):
            outputs = [cell(x, x)[0] for cell in cells]
            tf.get_variable_scope().reuse_variables()
        print(len({cell.weights[0] for cell in cells}), len(tf.global_variables()))
        """,
    )
    finished = run(script)
    assert (finished.stdout, finished.stderr) == ("2 4\n", "")


def test_without_shims_nothing_old_is_supplied(tmp_path):
    script = write(tmp_path / "old.py", "import tensorflow as tf\ntf.concat(0, [[1], [2]])\n")
    finished = run("--no-shims", script)
    assert finished.returncode == 1 and "line 2" in finished.stderr


def test_children_inherit_the_release_which_is_said_once(tmp_path):
    use = (
        "import tensorflow as tf\nprint(tf.image.per_image_standardization([[[1]]]).dtype.name, flush=True)\n"
    )
    write(tmp_path / "child.py", use)
    write(
        tmp_path / "parent.py",
        use + "import subprocess, sys\ntf.mul\nsubprocess.check_call([sys.executable, 'child.py'])\n",
    )

    finished = run("parent.py", cwd=tmp_path)

    assert finished.stdout.split() == ["float32", "float32"], finished.stderr
    assert finished.stderr.count("evergraph:") == 1 and "parent.py, line 4, uses tf.mul" in finished.stderr


@pytest.mark.parametrize("version", ["2.0", "1.16", "0.8", "latest"])
def test_an_impossible_release_is_refused(version):
    finished = run("--tensorflow", version, "absent.py")
    assert finished.returncode == 2 and "0.12 to 1.15" in " ".join(finished.stderr.replace("│", "").split())


def test_while_keeps_steady_shapes_and_lets_others_grow(tmp_path):
    source = """
        import tensorflow as tf
        from tensorflow.python.ops import control_flow_ops
        x = tf.constant([[1.0, 2.0]])
        step = lambda i, row, rows: (i + 1, row * 2, tf.concat(0, [rows, row * 2]))
        _, row, rows = control_flow_ops.While(lambda i, *_: i < 2, step, [0, x, x], 1)
        print(row.get_shape().as_list(), rows.get_shape().as_list())
        for each in tf.Session().run([rows, tf.gradients(rows, x)[0]]):
            print(each.tolist())
        """
    write(tmp_path / "main.py", source)
    finished = run(tmp_path / "main.py")
    expected = ["[1, 2] [None, 2]", "[[1.0, 2.0], [2.0, 4.0], [4.0, 8.0]]", "[[7.0, 7.0]]"]
    assert "While was removed before TensorFlow 0.12" in finished.stderr
    assert finished.stdout.splitlines() == expected, finished.stderr


def test_conv1d_transpose_takes_its_old_keywords(tmp_path):
    script = write(
        tmp_path / "transposed.py",
        """
        import tensorflow as tf
        from tensorflow.python.ops import nn_ops

        x, taps = [[[1.0], [2.0]]], [[[1.0]], [[10.0]]]
        for result in (
            tf.contrib.nn.conv1d_transpose(x, filter=taps, output_shape=(1, 4, 1), stride=2),
            nn_ops.conv1d_transpose(value=x, filter=taps, output_shape=[1, 4, 1], stride=2),
        ):
            assert tf.Session().run(result).ravel().tolist() == [1, 10, 2, 20]
        """,
    )
    finished = run(script)
    assert finished.returncode == 0, finished.stderr
