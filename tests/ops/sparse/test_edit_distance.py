import random

from evergraph.ops.sparse.sets import _levenshtein


def by_table(guess, truth):
    costs = list(range(len(truth) + 1))
    for row, token in enumerate(guess, 1):
        above, costs = costs, [row]
        for column, wanted in enumerate(truth):
            costs.append(min(above[column + 1] + 1, costs[-1] + 1, above[column] + (token != wanted)))
    return costs[-1]


def test_bits_give_the_distance_of_the_whole_table():
    choose = random.Random(0).choice
    for _ in range(200):
        pair = [[choose("abc") for _ in range(choose([0, 1, 2, 5, 9, 70]))] for _ in range(2)]
        assert _levenshtein(*pair) == by_table(*pair)
