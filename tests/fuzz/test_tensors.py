import pytest

from tests.fuzz.tensors import compare

SEEDS_PER_TEST = 10


@pytest.mark.parametrize("first", range(0, 40, SEEDS_PER_TEST))
def test_compiled_chains_agree_with_the_python_back_end(first):
    outcomes = {seed: compare(seed) for seed in range(first, first + SEEDS_PER_TEST)}

    assert {seed: each.differences for seed, each in outcomes.items() if each.differences} == {}
    assert sum(each.is_native for each in outcomes.values()) >= 0.8 * SEEDS_PER_TEST


@pytest.mark.parametrize("seed", [621, 727, 3032])
def test_feeds_of_a_wrong_shape_end_alike(seed):
    assert not compare(seed).differences
