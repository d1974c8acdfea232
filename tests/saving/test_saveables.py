"""The protocols through which other objects reach checkpoints."""

from evergraph import tf
from evergraph.graph import AutoTrackable, SaveableObject, SaveSpec
from evergraph.saving.builder import BaseSaverBuilder


class Doubled(SaveableObject):
    def __init__(self, variable, name):
        super().__init__(variable, [SaveSpec(variable * 2, "", name)], name)

    def restore(self, restored_tensors, restored_shapes):
        return self.op.assign(restored_tensors[0] / 2)


class Momentum(AutoTrackable):
    def __init__(self):
        self._self_slots = []

    def _trackable_slots(self):
        return self._self_slots


def test_a_saver_finds_saveable_objects(session, tmp_path):
    hidden = tf.Variable(3.0, collections=[])
    tf.add_to_collection(tf.GraphKeys.SAVEABLE_OBJECTS, Doubled(hidden, "twice"))
    saver = tf.train.Saver(builder=BaseSaverBuilder())
    hidden.initializer.run()
    path = saver.save(session, tmp_path / "m", write_meta_graph=False)
    hidden.load(0)
    saver.restore(session, path)

    assert (tf.train.load_variable(path, "twice"), hidden.eval()) == (6, 3)


def test_slots_made_after_the_restore_call_get_their_values(session, tmp_path):
    first = tf.train.Checkpoint(w=tf.Variable(1.0), optimizer=Momentum())
    first.optimizer._self_slots += [
        (first.w, "m", tf.Variable(2.0)),
        (tf.Variable(3.0), "m", tf.Variable(4.0)),
    ]
    session.run(tf.global_variables_initializer())
    path = first.save(tmp_path / "c")

    second = tf.train.Checkpoint(w=tf.Variable(0.0), optimizer=Momentum())
    status, slot = second.restore(path), tf.Variable(0.0)
    second.optimizer._self_slots.append((second.w, "m", slot))
    status.assert_consumed().run_restore_ops()

    assert tf.train.load_variable(path, "w/.OPTIMIZER_SLOT/optimizer/m/.ATTRIBUTES/VARIABLE_VALUE") == 2
    assert session.run([second.w, slot]) == [1, 2]


def test_saving_again_adds_no_ops(session, tmp_path):
    checkpoint = tf.train.Checkpoint(w=tf.Variable(1.0))
    checkpoint.w.initializer.run()
    checkpoint.restore(checkpoint.save(tmp_path / "c"))
    session.graph.finalize()

    checkpoint.restore(checkpoint.save(tmp_path / "c")).run_restore_ops()

    assert checkpoint.save_counter.eval() == 2


def test_an_object_checkpoint_reads_a_savers_files(session, tmp_path):
    weight = tf.Variable(1.0, name="weight")
    weight.initializer.run()
    path = tf.train.Saver().save(session, tmp_path / "m", write_meta_graph=False)
    weight.load(0)

    tf.train.Checkpoint(w=weight).restore(path).initialize_or_restore()

    assert weight.eval() == 1
