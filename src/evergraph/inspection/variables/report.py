"""The report, in each of its forms."""

from __future__ import annotations

import dataclasses
import html
import json
import os
import re
from collections.abc import Sequence
from importlib import resources
from typing import Any

from evergraph.formats.hdf5 import is_hdf5_file
from evergraph.graph import Graph, get_default_graph
from evergraph.inspection.models.locating import Kind, find_model
from evergraph.inspection.variables import text, why
from evergraph.inspection.variables.keras_models import WeightNames, describe_models, records_of_keras_file
from evergraph.inspection.variables.records import Record, records_of_file, records_of_graph
from evergraph.inspection.variables.scopes import Scope, scope_tree
from evergraph.platform.files import PathLike


class VariableReport:
    """A graph's variables at one moment. It prints as a tree, and a notebook shows it as a page."""

    def __init__(self, records: list[Record], title: str, keras_models: Sequence[WeightNames] = ()) -> None:
        self.title, self.keras_models = title, keras_models
        self.variables = {record.name: record for record in records}
        self.root = scope_tree(records)

    def lines(self) -> list[str]:
        return text.tree_lines(self.root) if self.variables else ["There are no variables."]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def why(self, name: str) -> str:
        """How one variable got its name and its collections. Raises ValueError for an unknown name."""
        return "\n".join(why.explain(name, self.variables))

    def as_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        return {
            "source": self.title,
            "totals": dataclasses.asdict(self.root.totals),
            "scopes": [
                {"name": scope.path, **dataclasses.asdict(scope.totals)}
                for scope in self.root.walk()
                if scope.children and scope is not self.root
            ],
            "variables": [_plain(record) for record in self.variables.values()],
        }

    def as_html(self) -> str:
        """One page that loads nothing else."""
        data = json.dumps({"title": self.title, "root": _nested(self.root)}, separators=(",", ":"))
        # With no "<", nothing in a name can end the script element that holds the data.
        parts = {
            "data": data.replace("<", "\\u003c"),
            "style": _asset("page.css"),
            "script": _asset("page.js"),
        }
        return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], _asset("page.html"))

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Variables" sandbox="allow-scripts" style="width: 100%; height: 640px; border: 0" '
            f'srcdoc="{html.escape(self.as_html())}"></iframe>'
        )


def report_of(source: Graph | PathLike | None = None) -> VariableReport:
    """The report on a graph, by default the default one, or on a stored model."""
    if isinstance(source, str | bytes | os.PathLike):
        path = os.fsdecode(source)
        if os.path.isdir(path) and (found := find_model(path)).kind is Kind.KERAS:
            path = str(found.path)
        return VariableReport((records_of_keras_file if is_hdf5_file(path) else records_of_file)(path), path)
    graph = get_default_graph() if source is None else source
    if not isinstance(graph, Graph):
        raise TypeError(f"Expected a tf.Graph or the path of a model, but got {type(source)}")
    if graph.executes_eagerly:
        raise ValueError("The variable report needs a graph, and eager variables belong to none.")
    return report_of_graph(graph, "Graph")


def report_of_graph(graph: Graph, title: str) -> VariableReport:
    records = records_of_graph(graph)
    return VariableReport(records, title, describe_models(graph, {each.name: each for each in records}))


def _plain(record: Record) -> dict[str, Any]:
    return vars(record) | {"passed_through": [hook._asdict() for hook in record.passed_through]}


def _nested(scope: Scope) -> dict[str, Any]:
    known = (
        {key: value for key, value in _plain(scope.variable).items() if value not in (None, [])}
        if scope.variable
        else None
    )
    return {"label": scope.label, "variable": known, "children": list(map(_nested, scope.children.values()))}


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")
