"""Savers' ops and options, warm starts and object-based checkpoints."""

import os
import re
from pathlib import Path

import numpy as np
import tensorflow as tf
from probe import data, raises, show

from tests.sweep import raw

FIXTURES = os.path.join(os.path.dirname(__file__), "fixtures")


def started():
    sess = tf.Session()
    sess.run(tf.global_variables_initializer())
    return sess


def save(saver, sess, path, step=None, **options):
    return saver.save(sess, path, step, write_meta_graph=False, **options)


def save_values(prefix, **values):
    with tf.Graph().as_default():
        for name, value in values.items():
            tf.Variable(value, name=name)
        return save(tf.train.Saver(), started(), prefix)


def print_added_ops(build):
    graph = tf.get_default_graph()
    before = len(graph.get_operations())
    result = build()
    for op in graph.get_operations()[before:]:
        print(
            op.name,
            op.type,
            [x.name for x in op.inputs],
            sorted(x.name for x in op.control_inputs),
            op.device,
        )
    return result


def mixed_variables():
    halves = tf.fixed_size_partitioner(2)
    return [
        tf.Variable(1.0, name="b"),
        tf.Variable([1], name="a", use_resource=True),
        tf.get_variable("p", [3, 2], partitioner=halves),
        tf.get_variable("q", [2], partitioner=halves, use_resource=True),
    ]


def case_ops_of_a_plain_saver():
    mixed_variables()
    definition = print_added_ops(tf.train.Saver).saver_def
    print([(field.name, value) for field, value in definition.ListFields()])


def case_ops_of_a_saver_with_a_dict():
    b, a, p, _ = mixed_variables()
    print_added_ops(lambda: tf.train.Saver({"x": a, "y": b, "z": p}))


def case_ops_of_a_sharded_saver():
    tf.Variable(1.0, name="b")
    with tf.device("/cpu:0"):
        tf.Variable([1], name="a", use_resource=True)
    saver = print_added_ops(lambda: tf.train.Saver(sharded=True, reshape=True, restore_sequentially=True))
    sess = started()
    for _ in range(2):
        print(save(saver, sess, "./m"), sorted(os.listdir(".")))
    saver.restore(sess, "./m")


def case_version1_is_written_too():
    parts = mixed_variables()
    words = tf.Variable([b"a", b"bc"], name="words")
    sess = started()
    parts[2].assign(data(3, 2))[0].eval(session=sess)
    for sharded in [False, True]:
        saver = print_added_ops(
            lambda: tf.train.Saver(
                [parts[0], words], sharded=sharded, write_version=1, max_to_keep=1, name="old"
            )
        )
        print([save(saver, sess, "./m", step) for step in (1, 2)], sorted(os.listdir(".")))
        fresh = tf.Session()
        saver.restore(fresh, tf.train.latest_checkpoint("."))
        show("words", fresh.run(words))


def case_ops_from_before_version2():
    sess, restore = tf.Session(), raw("Restore")
    sess.run(raw("Save")("./old", ["a", "b"], [data(4, 2), np.float16([1.5])]))
    show("whole", sess.run(restore("./old", "b", dt=tf.float16)))
    part = raw("RestoreSlice")("./ol?", "a", "4 2 1,2:-", dt=tf.float32)
    print(part.shape)
    show("part", sess.run(part))
    raises("dtype", lambda: sess.run(restore("./old", "a", dt=tf.int32)))
    raises("name", lambda: sess.run(restore("./old", "c", dt=tf.int32)))


def case_every_dtype_is_saved_and_restored():
    source = os.path.join(FIXTURES, "dtypes/model")
    reader = tf.train.load_checkpoint(source)
    shapes, variables = reader.get_variable_to_shape_map(), []
    for name, dtype in sorted(reader.get_variable_to_dtype_map().items()):
        variables.append(tf.Variable(tf.placeholder(dtype, shapes[name]), name=name, use_resource=True))
    saver, sess = tf.train.Saver(), tf.Session()
    saver.restore(sess, source)
    save(saver, sess, "./copy")
    for suffix in [".index", ".data-00000-of-00001"]:
        print(Path("copy" + suffix).read_bytes() == Path(source + suffix).read_bytes())
    show("bfloat16", sess.run(tf.cast(variables[0], tf.float32)))


def case_var_list_errors():
    a, c = tf.Variable([1.0], name="a"), tf.constant([1.0])
    for var_list in [[a, a], {"x": a, "y": a}, [c], {"x": c}, a, {1: a}, [a.value()], {"x": [a]}, [], {a}]:
        raises(type(var_list).__name__, lambda: tf.train.Saver(var_list))
    raises("deferred with a list", lambda: tf.train.Saver([a], defer_build=True))


def case_save_arguments():
    late = tf.train.Saver(defer_build=True, pad_step_number=True)
    tf.Variable(1.0)
    sess = started()
    raises("not built", lambda: save(late, sess, "./m"))
    late.build()
    print([save(late, sess, "./m", step) for step in (3, np.int32(4), tf.constant(5))])
    print(save(late, sess, "./m", 6, write_state=False), late.last_checkpoints)
    raises("float step", lambda: save(late, sess, "./m", 3.5))
    raises("state's name", lambda: save(late, sess, "./checkpoint"))
    raises("state's folder", lambda: save(late, sess, "./m", latest_filename="a/b"))
    raises("session", lambda: save(late, None, "./m"))
    print(late.to_proto("other"), late.to_proto("save").restore_op_name)


def case_a_saver_from_its_definition_alone():
    v = tf.Variable([1.0, 2.0], name="v")
    with tf.name_scope("outer"):
        definition = tf.train.Saver().to_proto("outer")
    before = len(tf.get_default_graph().get_operations())
    saver, sess = tf.train.Saver.from_proto(definition, "outer"), tf.Session()
    saver.restore(sess, save_values("./m", v=[3.0, 4.0]))
    print(len(tf.get_default_graph().get_operations()) - before, sess.run(v).tolist())


def case_old_checkpoints_kept_for_good():
    tf.Variable(1.0)
    saver, sess = tf.train.Saver(max_to_keep=1, keep_checkpoint_every_n_hours=1e-9), started()
    for step in range(3):
        save(saver, sess, "./m", step)
    print(sorted(tf.gfile.Glob("*.index")), saver.last_checkpoints)
    other = tf.train.Saver(max_to_keep=1)
    other.set_last_checkpoints(["./m-2"])
    save(other, sess, "./m", 3)
    other.set_last_checkpoints_with_time([("./m-0", 5.0)])
    save(other, sess, "./m", 4)
    tf.train.remove_checkpoint("./m-1")
    print(sorted(os.listdir(".")), len(tf.train.get_checkpoint_mtimes(["./m-1", "./m-2"])))


def case_shapes_and_dtypes_at_restore():
    path = save_values("./m", a=[1.0, 2.0], b=3)

    def restored(value, name, reshape=False, **options):
        with tf.Graph().as_default():
            variable, sess = tf.Variable(value, name=name, **options), tf.Session()
            tf.train.Saver(reshape=reshape).restore(sess, path)
            show("  value", sess.run(variable))

    phrases = ["Restoring from checkpoint failed", "Assign requires shapes", "lhs shape= [1] rhs shape= [2]"]
    raises("shape", lambda: restored([0.0], "a"), *phrases)
    raises("dtype", lambda: restored(0.0, "b"), "expected dtype float does not equal original dtype int32")
    raises("key", lambda: restored(0.0, "c"), "Key c not found in checkpoint", "that is missing")
    raises("resource", lambda: restored([0.0], "a", use_resource=True))
    raises("unvalidated", lambda: restored([0.0], "a", validate_shape=False))
    raises("reshaped", lambda: restored([[0.0], [0.0]], "a", reshape=True))
    raises("too few to reshape", lambda: restored([0.0] * 3, "a", reshape=True))


def case_state_protos():
    generate = tf.train.generate_checkpoint_state_proto
    print(generate("d", "d/m", ["d/k"]), generate("/d", "/d/m", ["d/k", "/d/m"], [1.5, 2.5], 3.5))
    raises("timestamps", lambda: generate("d", "d/m", ["d/k"], [1.0]))
    for text in ["", "junk", 'model_checkpoint_path: "caf\\303\\251"\r\n']:
        Path("checkpoint").write_text(text)
        raises(ascii(text), lambda: print(ascii(tf.train.get_checkpoint_state(".").model_checkpoint_path)))


def case_iterator_yields_each_new_checkpoint():
    save_values("run/first", v=1)
    for path in tf.train.checkpoints_iterator("run", timeout=0):
        print(path)
        save_values("run/second", v=2)
    raises("empty folder", lambda: tf.train.load_checkpoint("."))


def case_init_from_checkpoint_with_parts_and_resources():
    save_values("./m", a=[1.0, 2.0], e=data(3, 2))
    whole = tf.get_variable("whole", [2], use_resource=True)
    with tf.variable_scope("s", partitioner=tf.fixed_size_partitioner(2)):
        by_scope, by_name = tf.get_variable("t/e", [3, 2]), tf.get_variable("named", [3, 2])
    print_added_ops(lambda: tf.train.init_from_checkpoint(".", {"a": whole, "e": "s/named", "/": "s/t/"}))
    print(whole.initial_value, whole.initializer.name)
    for value in started().run([whole, by_scope.as_tensor(), by_name.as_tensor()]):
        show("value", value)


def case_warm_start_chooses_and_renames():
    save_values("./m", a=1.0, old=2.0, step=3)
    a, b = tf.get_variable("a", initializer=0.0), tf.Variable(0.0, name="b")
    step = tf.Variable(0, name="step", trainable=False)
    raises("missing", lambda: tf.train.warm_start(".", "b"))
    raises("unused name", lambda: tf.train.warm_start(".", "a", var_name_to_prev_var_name={"b": "old"}))
    tf.train.warm_start(".", var_name_to_prev_var_name={"b": "old"})
    print(started().run([a, b, step]) == [1, 2, 0])
    tf.train.warm_start(".", ["st"])
    print(int(started().run(step)))


def case_warm_start_across_vocabularies():
    save_values("./m", rows=data(3, 2), columns=data(2, 3), other=1.0)
    Path("old").write_text("ant\nbee\ncat\n")
    Path("new").write_bytes(b"cat\r\ndog\r\nant\r\nbee")
    rows = tf.get_variable("rows", [6, 2], partitioner=tf.fixed_size_partitioner(2))
    columns, other = tf.get_variable("columns", [2, 4]), tf.Variable(0.0, name="other")
    infos = {
        "rows": tf.train.VocabInfo("new", 4, 2, "old", backup_initializer=lambda shape: tf.fill(shape, 9.0)),
        "columns": tf.train.VocabInfo("new", 4, 0, "old", old_vocab_size=2, axis=1),
    }
    tf.train.warm_start(".", None, infos)
    for value in started().run([rows.as_tensor(), columns, other]):
        show("value", value)
    raises("axis", lambda: tf.train.VocabInfo("new", 4, 0, "old", axis=2))


def nested_objects(value):
    root = tf.train.Checkpoint(inner=tf.train.Checkpoint(w=tf.Variable(value, name="w")))
    root.items = [
        tf.Variable(value + 1, name="x", use_resource=True),
        {"a/.b": tf.Variable(value + 2, name="y")},
    ]
    root.untracked = (tf.Variable(value + 3, name="z"),)
    return root


def case_object_checkpoint_keys_and_files():
    root, sess = nested_objects(1.0), started()
    print(root.write("deep/er/plain", sess), root.save("run/c", sess), root.save("run/c", sess))
    print(sorted(os.listdir("run")), Path("run/checkpoint").read_text())
    print(tf.train.list_variables("run"), root.save_counter)
    raises("not trackable", lambda: tf.train.Checkpoint(number=3))


def case_objects_made_after_the_restore_call():
    with tf.Graph().as_default():
        path = nested_objects(1.0).save("./c", started())
    root = tf.train.Checkpoint()
    status = root.restore(path)
    checks = [status.assert_nontrivial_match, status.assert_existing_objects_matched, status.assert_consumed]
    root.inner = tf.train.Checkpoint(w=tf.Variable(0.0))
    for check in checks:
        raises(check.__name__, check)
    root.items = [tf.Variable(0.0), {"a/.b": tf.Variable(0.0)}]
    raises("complete", status.assert_consumed)
    root.extra = tf.Variable(7.0)
    raises("extra", status.assert_existing_objects_matched)
    sess = tf.Session()
    status.initialize_or_restore(sess)
    show("values", sess.run([root.inner.w, root.items[0], root.items[1]["a/.b"], root.extra]))
    print(root.save("./c", sess))


def case_restoring_nothing_initializes():
    root, sess = nested_objects(1.0), tf.Session()
    status = root.restore(None)
    raises("consumed", status.assert_consumed)
    raises("run", lambda: status.run_restore_ops(sess))
    status.initialize_or_restore(sess)
    show("w", sess.run(root.inner.w))
    raises("missing", lambda: root.restore("absent"))


def case_a_saver_reads_an_object_checkpoint():
    with tf.Graph().as_default():
        path = nested_objects(1.0).save("./c", started())
    y, sess = tf.Variable(0.0, name="y"), tf.Session()
    tf.train.Saver().restore(sess, path)
    show("y", sess.run(y))


def case_a_new_manager_takes_over():
    root = nested_objects(1.0)
    with started():
        first = tf.train.CheckpointManager(root, "run", None, checkpoint_name="c")
        print(first.save(), first.save(10), first.save(tf.constant(20)))
        second = tf.train.CheckpointManager(root, "run", 2)
        print(second.latest_checkpoint, second.checkpoints, second.save(), second.checkpoints)
    print(sorted(tf.gfile.Glob("run/*.index")))
    print(re.sub(r"\d+\.\d+", "T", Path("run/checkpoint").read_text()))
    raises("none kept", lambda: tf.train.CheckpointManager(root, "run", 0))


def case_open_reader_keeps_its_checkpoint():
    v = tf.Variable(np.ones(4, np.float32), name="v")
    session, saver = tf.Session(), tf.train.Saver()
    session.run(v.initializer)
    reader = tf.train.NewCheckpointReader(saver.save(session, "./m"))
    show("before", reader.get_tensor("v"))
    session.run(v.assign(v * 2))
    saver.save(session, "./m")
    show("after", reader.get_tensor("v"))
