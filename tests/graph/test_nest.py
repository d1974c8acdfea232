"""The nest functions that programs import from TensorFlow's internals."""

import pytest

from evergraph.graph import nest

TREE = {"b": [(1, 2), (3, 4)], "a": 5}


def test_a_shallow_tree_limits_the_depth():
    shallow = {"a": None, "b": [None, None]}

    assert nest.flatten_up_to(shallow, TREE) == [5, (1, 2), (3, 4)]
    assert nest.map_structure_up_to(shallow, str, TREE) == {"a": "5", "b": ["(1, 2)", "(3, 4)"]}


@pytest.mark.parametrize(("tree", "error"), [(1, TypeError), ((1,), TypeError), ([1, 2], ValueError)])
def test_a_tree_must_begin_like_the_shallow_one(tree, error):
    with pytest.raises(error):
        nest.assert_shallow_structure([None], tree)


def test_paths_name_each_leaf():
    assert nest.flatten_with_joined_string_paths(TREE)[:2] == [("a", 5), ("b/0/0", 1)]
    assert nest.map_structure_with_paths("{}={}".format, {"k": [7]}) == {"k": ["k/0=7"]}


def test_nested_keys_spread_over_nested_values():
    assert nest.flatten_dict_items({("x", "y"): (1, 2), "z": [3]}) == {"x": 1, "y": 2, "z": [3]}


def test_traversal_stops_where_it_is_told_to():
    shallow = nest.get_traverse_shallow_structure(lambda node: type(node) is not tuple, TREE)

    assert shallow == {"a": True, "b": [False, False]}
