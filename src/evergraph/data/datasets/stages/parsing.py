"""The stage that parses batches of Example records. Only stored graphs hold it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from evergraph.data.datasets.stages.pipeline import Failure, Item, Pipeline, stage
from evergraph.data.datasets.stages.scope import Scope
from evergraph.ops.parsing.example_ops import parse_features


@stage("ParseExampleDataset")
def _parse_examples(source: Pipeline, calls: int, defaults: list[np.ndarray], **attrs: Any) -> Pipeline:
    def parse(item: Item) -> Item:
        records = [record for part in item for record in np.asarray(part, object).flat]
        try:
            indices, values, shapes, dense = parse_features(records, defaults, attrs)
        except Failure as failure:
            return failure
        sparse = (np.fromiter(parts, object, 3) for parts in zip(indices, values, shapes))
        features = dict(zip([*attrs["dense_keys"], *attrs["sparse_keys"]], [*dense, *sparse]))
        return tuple(features[key] for key in sorted(features))

    def parsed(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        return (item if isinstance(item, Failure) else parse(item) for item in items)

    return source.followed_by(parsed, size=source.size)
