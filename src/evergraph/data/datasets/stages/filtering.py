"""Stages that choose elements by a predicate."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from evergraph.data.datasets.stages.calling import Function
from evergraph.data.datasets.stages.pipeline import Failure, Item, Pipeline, invalid, shape_of, stage
from evergraph.data.datasets.stages.scope import Scope
from evergraph.graph import FunctionGraph
from evergraph.ops.core import Value


def _verdicts(items: Iterator[Item], predicate: Function, scope: Scope) -> Iterator[tuple[Item, bool]]:
    """Each item and whether it passes. Failures do."""
    test = predicate.bound(scope)
    for item in items:
        verdict = test(item)
        if isinstance(verdict, Failure):
            yield verdict, True
        elif shape_of(verdict[0]):
            yield invalid("The predicate must return a scalar bool."), True
        else:
            yield item, bool(verdict[0])


@stage("FilterDataset")
def _filter(source: Pipeline, captured: list[Value], *, predicate: FunctionGraph) -> Pipeline:
    function = Function(predicate, captured)

    def passing(items: Iterator[Item], scope: Scope) -> Iterator[Item]:
        for item, passes in _verdicts(items, function, scope):
            if passes:
                yield item
            else:
                scope.check_cancelled()

    return source.followed_by(passing, function, traits=source.search())


@stage("TakeWhileDataset")
def _take_while(source: Pipeline, captured: list[Value], *, predicate: FunctionGraph) -> Pipeline:
    function = Function(predicate, captured)

    def open_leading(scope: Scope) -> Iterator[Item]:
        verdicts = _verdicts(source.open(scope.cut_short()), function, scope)
        return (item for item, _ in itertools.takewhile(lambda pair: pair[1], verdicts))

    return Pipeline.using([source, function], open_leading)
