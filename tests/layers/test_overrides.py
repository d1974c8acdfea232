import pytest
import tensorflow as tf


def test_an_override_that_would_be_ignored_is_refused_when_the_class_is_used():
    class Halving(tf.nn.rnn_cell.DropoutWrapper):
        def _dropout(self, values, *args):
            return super()._dropout(values, *args) / 2

    with pytest.raises(NotImplementedError, match="Halving overrides _dropout"):
        Halving(tf.nn.rnn_cell.GRUCell(2))


def test_a_method_of_that_name_is_fine_if_the_subclass_calls_it(session):
    class Halving(tf.nn.rnn_cell.DropoutWrapper):
        def _dropout(self, values):
            return values / 2

        def __call__(self, inputs, state):
            return [self._dropout(each) for each in (inputs, state)]

    assert session.run(Halving(tf.nn.rnn_cell.GRUCell(1))(tf.constant(2.0), tf.constant(4.0))) == [1, 2]
