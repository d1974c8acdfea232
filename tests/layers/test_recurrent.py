"""What the recurrent cells do beyond 1.15."""

import warnings

import pytest
import tensorflow as tf


def test_a_repeated_cell_gives_one_warning_at_the_users_line():
    with pytest.warns(UserWarning, match="silently share one set of weights") as caught:
        tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(2)] * 3)

    assert [warning.filename for warning in caught] == [__file__]


def test_separate_cells_give_no_warning():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(2) for _ in range(3)])

    assert caught == []
