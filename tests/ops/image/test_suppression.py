import numpy as np
import pytest

from evergraph.ops.image import box_ranking
from evergraph.ops.image.non_max_suppression import _intersections_over_unions


@pytest.mark.parametrize("digits", [1, 3, 7], ids=["many ties", "some ties", "no ties"])
@pytest.mark.parametrize("limit", [0, 10, 500])
def test_choosing_in_blocks_gives_what_the_queue_gives(digits, limit):
    random = np.random.RandomState(digits + limit)
    boxes, scores = random.rand(400, 4).astype("f"), random.rand(400).astype("f").round(digits)
    arguments = _intersections_over_unions(boxes, scores, 0.5), scores, limit, 0.5, 0.1, 0
    for got, wanted in zip(
        box_ranking.select_by_queue(*arguments), box_ranking._select_with_queue(*arguments)
    ):
        np.testing.assert_array_equal(got, wanted, strict=True)
