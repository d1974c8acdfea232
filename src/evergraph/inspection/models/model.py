"""`open_model`, and the model that it gives."""

from __future__ import annotations

import functools
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

import evergraph.tf  # noqa: F401  Some ops are defined outside `ops`, and this loads them.
from evergraph import errors
from evergraph.graph import Graph, GraphKeys, Tensor
from evergraph.graph.walks import ancestors
from evergraph.inspection.models import endpoints, restoring
from evergraph.inspection.models.confinement import check_sizes, trespassers
from evergraph.inspection.models.locating import Kind, ModelFile, find_model
from evergraph.inspection.models.signatures import Signature, find_tensor, stored_signatures
from evergraph.inspection.wording import shape_text
from evergraph.platform.files import PathLike
from evergraph.saving.import_meta_graph import import_scoped_meta_graph
from evergraph.session import Session

_DEFAULT_SIGNATURES = ("serving_default", "default")
# A program's own collections are of no use here, and may name ops that were stripped.
_COLLECTIONS = {
    *GraphKeys._VARIABLE_COLLECTIONS,
    *(GraphKeys.TABLE_INITIALIZERS, GraphKeys.COND_CONTEXT, GraphKeys.WHILE_CONTEXT),
}
_MOST_LISTED = 10


class StoredModel:
    """A model in a graph of its own. Nothing of a stored graph runs until `session` or `run` is used."""

    def __init__(self, file: ModelFile, trust: bool, custom_objects: Mapping[str, object] | None) -> None:
        self.file, self.kind, self.graph = file, file.kind, Graph()
        self.signatures: dict[str, Signature] = {}
        self._is_trusted = trust
        self._session = Session(graph=self.graph)
        if file.kind is Kind.KERAS:
            from evergraph.inspection.models.keras_files import load_keras_file

            self.signatures["default"] = load_keras_file(file.path, self._session, custom_objects)
        else:
            self._import()
        # Restoring and exporting add ops to the graph, which are not the model's.
        self.operations = self.graph.get_operations()

    def _import(self) -> None:
        try:
            import_scoped_meta_graph(
                self.file.meta_graph,
                clear_devices=True,
                graph=self.graph,
                restore_collections_predicate=_COLLECTIONS.__contains__,
            )
            self.signatures = stored_signatures(self.file.meta_graph, self.graph)
        except (KeyError, ValueError, TypeError, NotImplementedError) as error:
            raise ValueError(f"Cannot import {self.file.path}: {'; '.join(map(str, error.args))}") from error

    @functools.cached_property
    def assets(self) -> dict[Tensor, str]:
        """What a run feeds besides its inputs: the paths of a SavedModel's assets."""
        return restoring.asset_feeds(self.file, self.graph, self._is_trusted)

    @functools.cached_property
    def _unready(self) -> restoring.Unready:
        """Sets the session up."""
        if self.kind is Kind.KERAS:
            return {}
        return restoring.restore(self.file, self._session, self.operations, self.assets, self._is_trusted)

    @property
    def session(self) -> Session:
        """With the variables restored and the tables filled. Unlike `run`, it refuses no op."""
        _ = self._unready
        return self._session

    @functools.cached_property
    def likely(self) -> Signature:
        """The inputs and outputs that the graph itself suggests."""
        return endpoints.likely_signature(self.operations)

    def _stored_signature(self, key: str | None) -> Signature | None:
        if key is None:
            usual = [*_DEFAULT_SIGNATURES, *(self.signatures if len(self.signatures) == 1 else ())]
            return next((self.signatures[each] for each in usual if each in self.signatures), None)
        if key not in self.signatures:
            raise ValueError(
                f"There is no signature {key!r}. The model has: {', '.join(self.signatures) or 'none'}."
            )
        return self.signatures[key]

    def signature(
        self, key: str | None = None, inputs: Iterable[str] = (), outputs: Sequence[str] = ()
    ) -> Signature:
        """The signature `key`, or else the default one, or else the likely one.

        `outputs` replace its outputs, and `inputs` join its inputs. Both take its own names and the names of
        any tensors. Of its inputs, the result keeps those that are still needed.
        """
        base = self._stored_signature(key)
        if base is None and self.signatures and not outputs:
            raise ValueError(f"Choose one of the model's signatures: {', '.join(self.signatures)}.")
        base = base or (Signature({}, {}) if outputs else self.likely)
        known = base.inputs | base.optional
        given = {name: find_tensor(self.graph, name, known) for name in inputs}
        if len(set(given.values())) < len(given):
            raise ValueError(f"Two of these name the same input: {', '.join(given)}.")
        wanted = {name: find_tensor(self.graph, name, base.outputs) for name in outputs} or base.outputs
        if not wanted:
            raise ValueError(f"No tensor of {self.file.path} looks like an output. Name one.")
        # A signature's input need not be a placeholder.
        others = {name: each for name, each in base.inputs.items() if each not in given.values()}
        found = endpoints.signature_for(wanted, others | given, given.keys(), self.assets)
        names = {tensor: name for name, tensor in base.optional.items()}
        optional = {names.get(tensor, name): tensor for name, tensor in found.optional.items()}
        return Signature(found.inputs, found.outputs, optional)

    def check_confined(self, outputs: Iterable[Tensor], fed: Iterable[Tensor]) -> None:
        """Raise ValueError for a run that could use files, make a huge tensor or read unready state."""
        results, given = list(outputs), [*fed, *self.assets]
        check_sizes(() if self._is_trusted else results, given)
        if not self._is_trusted and (lines := trespassers(results, given)):
            raise ValueError(
                f"This run needs ops that reach outside the model:{_listed(lines)}\n"
                "Give their outputs as inputs, or use --trust if you trust the file."
            )
        if lines := [line for op in ancestors(results, given) for line in self._unready.get(op, ())]:
            listed = _listed(list(dict.fromkeys(lines)))
            raise ValueError(f"This run needs a part of the model's setup that did not run:{listed}")

    def run(
        self, inputs: Mapping[str, Any], outputs: Sequence[str] = (), signature: str | None = None
    ) -> dict[str, np.ndarray]:
        """The outputs by their names, which are as for `signature`. Raises ValueError if the run fails."""
        chosen = self.signature(signature, inputs, outputs)
        missing = [
            f"{name}: {each.dtype.name} {shape_text(each.dims)}"
            for name, each in chosen.inputs.items()
            if name not in inputs and endpoints.needs_value(each)
        ]
        if missing:
            raise ValueError(f"These inputs need a value, from --input or --set:{_listed(missing)}")
        feeds = {chosen.inputs[name]: value for name, value in inputs.items()}
        self.check_confined(chosen.outputs.values(), feeds)
        session = self.session
        try:
            return session.run(chosen.outputs, self.assets | feeds)
        except errors.OpError as error:
            # The rest of the message gives the line that made the op, and a stored op has none.
            lines = [error.message.partition("\n\t [[")[0]]
            if error.op is not None:
                lines[0] = f"{error.op.name} ({error.op.type}) failed: {lines[0]}"
            if isinstance(error, errors.FailedPreconditionError) and self.file.checkpoint is None:
                lines.append(f"No checkpoint was found for {self.file.path}. Name one with --checkpoint.")
            raise ValueError("\n".join(lines)) from error

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - _MOST_LISTED} more"] * (len(lines) > _MOST_LISTED)
    return "".join(f"\n  {line}" for line in [*lines[:_MOST_LISTED], *more])


def open_model(
    path: PathLike,
    *,
    tags: Collection[str] | None = None,
    checkpoint: PathLike | None = None,
    custom_objects: Mapping[str, object] | None = None,
    trust: bool = False,
) -> StoredModel:
    """Open a frozen or text graph, a meta graph, a SavedModel, a Hub module or a Keras file.

    `tags` choose among a SavedModel's graphs, and `checkpoint` replaces the one beside a graph. With `trust`,
    the graph may read and write files. Raises ValueError or OSError for a file that holds no model.
    """
    if isinstance(tags, str):
        raise TypeError(f"tags must be a list, such as [{tags!r}].")
    named = None if checkpoint is None else os.fsdecode(checkpoint)
    return StoredModel(find_model(os.fsdecode(path), tags, named), trust, custom_objects)
