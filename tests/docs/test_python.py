"""The pages' Python examples run, and the messages that they quote are real."""

import doctest

import pytest
import tensorflow as tf

from evergraph.graph.graph import SHAPE_RULES
from evergraph.ops.core import DEFINITIONS
from tests.docs.pages import runs

SHARED_BY_MISTAKE = """from evergraph import tf

with tf.variable_scope("encoder"):
    tf.get_variable("kernel", [128, 64])
with tf.variable_scope("encoder"):
    tf.get_variable("kernel", [128, 64])
"""


@runs(">>> .*", "python")
def test_a_transcript_prints_what_it_shows(snippet):
    test = doctest.DocTestParser().get_doctest(snippet.text, {"tf": tf}, snippet.page, None, 0)

    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)

    assert result.attempted and not result.failed


@runs(r".*(evergraph\.install\(\)|from evergraph import tf\n).*", "python")
def test_a_whole_program_runs(snippet, elsewhere):
    (elsewhere.folder / "example.py").write_text(snippet.text, encoding="utf-8")

    elsewhere.run("python example.py")


@runs('.*@define_op\\("Tile".*', "python")
def test_the_sample_op_works(snippet, session, monkeypatch):
    for registry in (DEFINITIONS, SHAPE_RULES):
        monkeypatch.delitem(registry, "Tile")
    scope = {}
    exec(snippet.text, scope)
    x = tf.placeholder(tf.float32, [None, 2])

    tiled = scope["tile"](x, [1, 2])
    (gradient,) = tf.gradients(tiled * [1.0, 2.0, 3.0, 4.0], x)

    assert tiled.shape.as_list() == [None, 4]
    assert [each.tolist() for each in session.run([tiled, gradient], {x: [[5, 6]]})] == [
        [[5, 6, 5, 6]],
        [[4, 6]],
    ]


@runs("ValueError: Variable encoder/kernel .*", "text")
def test_the_message_about_sharing(snippet):
    with pytest.raises(ValueError) as raised:
        exec(compile(SHARED_BY_MISTAKE, "model.py", "exec"), {})

    assert f"ValueError: {raised.value}".startswith(snippet.text.strip())


@runs("NotFoundError: Restoring .*", "text")
def test_the_message_about_restoring(snippet, session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = [tf.get_variable("cell/weights", [3, 2]), tf.get_variable("narrow", [4])]
    new = [tf.get_variable("cell/kernel", [3, 2]), tf.get_variable("wide", [5])]
    session.run(tf.variables_initializer(old))
    tf.train.Saver({"cell/weights": old[0], "wide": old[1]}).save(session, "run/m")

    with pytest.raises(tf.errors.NotFoundError) as raised:
        tf.train.Saver(new).restore(session, "run/m")

    message = f"NotFoundError: {raised.value.message}"
    assert doctest.OutputChecker().check_output(snippet.text.strip() + "...", message, doctest.ELLIPSIS), (
        message
    )
