import pytest
import tensorflow as tf

from evergraph.inspection.models import open_model

REACHING = {
    "WriteFile": lambda path: tf.io.write_file(path, "written"),
    "ReadFile": tf.io.read_file,
    "MatchingFiles": tf.io.matching_files,
    "PrintV2": lambda path: tf.print("written", output_stream=f"file://{path}"),
    "SaveV2": lambda path: tf.raw_ops.SaveV2(
        prefix=path, tensor_names=["a"], shape_and_slices=[""], tensors=[1]
    ),
    "FlatMapDataset": lambda path: tf.data.experimental.get_single_element(tf.data.TextLineDataset(path)),
    "FixedUnigramCandidateSampler": lambda path: tf.nn.fixed_unigram_candidate_sampler(
        [[0]], 1, 1, True, 2, vocab_file=path
    )[0],
    "PyFunc": lambda path: tf.py_func(lambda: 0, [], tf.int64),
}


def stored(folder):
    return tf.train.write_graph(tf.get_default_graph(), folder, "model.pb", as_text=False)


@pytest.mark.parametrize("op_type", REACHING)
def test_a_run_that_reaches_outside_is_refused(tmp_path, op_type):
    x = tf.placeholder(tf.float32, [], "x")
    with tf.control_dependencies([REACHING[op_type](str(tmp_path / "target"))]):
        tf.identity(x, "y")
    model = open_model(stored(tmp_path))

    with pytest.raises(ValueError, match=rf"(?s)reach outside.*\({op_type}\)"):
        model.run({"x": 1}, ["y"])

    assert [each.name for each in tmp_path.iterdir()] == ["model.pb"]


def test_a_trusted_graph_may_write(tmp_path):
    with tf.control_dependencies([tf.io.write_file(str(tmp_path / "target"), "written")]):
        tf.constant(1, name="y")

    open_model(stored(tmp_path), trust=True).run({}, ["y"])

    assert (tmp_path / "target").read_text() == "written"


def test_only_the_very_path_that_is_fed_can_be_read(tmp_path):
    (tmp_path / "given").write_text("content")
    path = tf.placeholder(tf.string, [], "path")
    tf.io.read_file(tf.identity(path), "same")
    tf.io.read_file(path + "/../other", "changed")
    model = open_model(stored(tmp_path))

    assert model.run({"path": str(tmp_path / "given")}, ["same"]) == {"same": b"content"}
    with pytest.raises(ValueError, match="reads a file that the graph chooses"):
        model.run({"path": str(tmp_path / "given")}, ["changed"])


@pytest.mark.parametrize("other_writer", [None, "same handle", "same name"])
def test_a_fed_path_may_pass_through_a_variable_that_nothing_else_sets(tmp_path, other_writer):
    (tmp_path / "given").write_text("content")
    new_handle = lambda: tf.raw_ops.VarHandleOp(dtype=tf.string, shape=[], shared_name="asset")
    handle, path = new_handle(), tf.placeholder(tf.string, [], "path")
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=path)]):
        tf.io.read_file(tf.raw_ops.ReadVariableOp(resource=tf.identity(handle), dtype=tf.string), "y")
    if other_writer:
        target = tf.identity(handle) if other_writer == "same handle" else new_handle()
        tf.raw_ops.AssignVariableOp(resource=target, value="other")
    model, feeds = open_model(stored(tmp_path)), {"path": str(tmp_path / "given")}

    if other_writer:
        with pytest.raises(ValueError, match="reads a file that the graph chooses"):
            model.run(feeds, ["y"])
    else:
        assert model.run(feeds, ["y"]) == {"y": b"content"}


def test_restoring_leaves_out_what_a_restore_op_does_besides(tmp_path, session):
    tf.identity(tf.Variable(3.0), "y")
    session.run(tf.global_variables_initializer())
    saver = tf.train.Saver()
    restore = session.graph.get_operation_by_name(saver.saver_def.restore_op_name)
    restore._add_control_input(tf.io.write_file(str(tmp_path / "target"), "written"))
    saver.save(session, str(tmp_path / "m"))

    assert open_model(tmp_path / "m").run({}, ["y"]) == {"y": 3}
    assert not (tmp_path / "target").exists()


@pytest.mark.parametrize(
    "export", [tf.train.export_meta_graph, lambda: tf.get_default_graph().as_graph_def()]
)
def test_a_variable_cannot_bring_a_write_into_its_restore(tmp_path, session, export):
    variable = tf.Variable(3.0)
    tf.identity(variable, "y")
    variable.op._add_control_input(tf.io.write_file(str(tmp_path / "target"), "written"))
    path = tf.train.write_graph(export(), tmp_path, "m.pb", as_text=False)
    session.run(variable.initializer)
    prefix = tf.train.Saver().save(session, str(tmp_path / "weights"))
    (tmp_path / "target").unlink()

    open_model(path, checkpoint=prefix).session.close()

    assert not (tmp_path / "target").exists()


@pytest.fixture
def with_vocabulary(tmp_path, session):
    (tmp_path / "words.txt").write_text("a\nb\n")
    word = tf.placeholder(tf.string, [None])
    table = tf.contrib.lookup.index_table_from_file(str(tmp_path / "words.txt"))
    signature = tf.saved_model.predict_signature_def({"word": word}, {"id": table.lookup(word)})

    def export(assets):
        builder = tf.saved_model.Builder(str(tmp_path / "export"))
        main_op = tf.group(tf.tables_initializer(), tf.io.write_file(str(tmp_path / "target"), "written"))
        builder.add_meta_graph_and_variables(session, ["serve"], {"ids": signature}, assets, main_op=main_op)
        builder.save()
        return tmp_path / "export"

    return export


def test_a_table_is_filled_from_its_asset_and_the_rest_of_the_main_op_is_left_out(tmp_path, with_vocabulary):
    model = open_model(with_vocabulary(tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS)))

    assert model.run({"word": ["b", "c"]})["id"].tolist() == [1, -1]
    assert not (tmp_path / "target").exists()


def test_a_value_that_a_step_left_out_would_have_changed_is_not_used(tmp_path, session):
    (tmp_path / "number").write_text("5")
    changed, other = tf.Variable(1.0), tf.Variable(2.0)
    main_op = changed.assign(tf.strings.to_number(tf.io.read_file(str(tmp_path / "number")))).op
    session.run(tf.global_variables_initializer())
    outputs = {"changed": changed + 0, "other": other + 0}
    tf.saved_model.simple_save(session, tmp_path / "m", {"x": tf.constant(0)}, outputs, main_op)

    assert open_model(tmp_path / "m").run({}, ["other"]) == {"other": 2}
    assert open_model(tmp_path / "m", trust=True).run({}, ["changed"]) == {"changed": 5}
    with pytest.raises(ValueError, match=r"(?s)did not run.*ReadFile.*--trust"):
        open_model(tmp_path / "m").run({}, ["changed"])


def test_a_table_is_not_filled_from_a_file_outside(with_vocabulary):
    with pytest.raises(ValueError, match=r"(?s)did not run.*InitializeTableFromTextFile"):
        open_model(with_vocabulary(None)).run({"word": ["b"]})


def test_an_asset_cannot_be_a_link_to_a_file_outside(tmp_path, with_vocabulary):
    folder = with_vocabulary(tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS))
    (folder / "assets/words.txt").unlink()
    (folder / "assets/words.txt").symlink_to(tmp_path / "words.txt")

    with pytest.raises(ValueError, match="link to a file outside"):
        open_model(folder).run({"word": ["b"]})
