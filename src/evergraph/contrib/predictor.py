"""`tf.contrib.predictor`: a SavedModel's signature as a Python function."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from evergraph.graph import Graph, Tensor
from evergraph.platform.files import PathLike
from evergraph.saving.saved_model import loader, tag_constants
from evergraph.saving.saved_model.signature_constants import DEFAULT_SERVING_SIGNATURE_DEF_KEY
from evergraph.session import Session


class Predictor:
    """Called with a dict of inputs, it returns a dict of outputs."""

    def __init__(
        self, session: Session, feed_tensors: dict[str, Tensor], fetch_tensors: dict[str, Tensor]
    ) -> None:
        self.session, self.graph = session, session.graph
        self.feed_tensors, self.fetch_tensors = feed_tensors, fetch_tensors

    def __call__(self, input_dict: Mapping[str, Any]) -> dict[str, Any]:
        if unexpected := input_dict.keys() - self.feed_tensors.keys():
            raise ValueError(
                f"Got unexpected keys in input_dict: {sorted(unexpected)}. "
                f"Expected: {sorted(self.feed_tensors)}"
            )
        feed = {self.feed_tensors[key]: value for key, value in input_dict.items() if value is not None}
        return self.session.run(self.fetch_tensors, feed)

    def __repr__(self) -> str:
        return f"Predictor with feed tensors {self.feed_tensors} and fetch_tensors {self.fetch_tensors}"


def _stored_signature(meta_graph: Any, key: str) -> Any:
    if key not in meta_graph.signature_def:
        raise ValueError(
            f"Got signature_def_key '{key}'. Available signatures are {sorted(meta_graph.signature_def)}."
        )
    return meta_graph.signature_def[key]


def from_saved_model(
    export_dir: PathLike,
    signature_def_key: str | None = None,
    signature_def: Any = None,
    input_names: Mapping[str, str] | None = None,
    output_names: Mapping[str, str] | None = None,
    tags: str | None = None,
    graph: Graph | None = None,
    config: Any = None,
) -> Predictor:
    """Load a model into its own session. `tags` is one string, with commas between the tags.

    The tensors come from a stored signature's key, from a `SignatureDef`, or from two dicts of names.
    """
    if (input_names is None) != (output_names is None):
        raise ValueError("If input_names or output_names is specified, both must be specified.")
    if sum(choice is not None for choice in (signature_def_key, signature_def, input_names)) > 1:
        raise ValueError("Give at most one of signature_def_key, signature_def and the two dicts of names.")
    session = Session(graph=graph or Graph(), config=config)
    meta_graph = loader.load(session, (tags or tag_constants.SERVING).split(","), export_dir)
    if input_names is None or output_names is None:
        key = signature_def_key or DEFAULT_SERVING_SIGNATURE_DEF_KEY
        signature = signature_def or _stored_signature(meta_graph, key)
        input_names = {key: info.name for key, info in signature.inputs.items()}
        output_names = {key: info.name for key, info in signature.outputs.items()}
    feeds, fetches = (
        {key: session.graph.get_tensor_by_name(name) for key, name in names.items()}
        for names in (input_names, output_names)
    )
    return Predictor(session, feeds, fetches)
