"""`evergraph model`, and the options that its commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from evergraph.inspection.models import StoredModel

app = typer.Typer(no_args_is_help=True, help="Show, run and convert a stored model.")

ModelPath = Annotated[
    str,
    typer.Argument(
        metavar="MODEL",
        help="A frozen or text graph, a .meta file, a SavedModel, a Hub module or a Keras .h5 file.",
    ),
]
Tags = Annotated[
    str | None, typer.Option("--tags", metavar="A,B", help="Which of a SavedModel's graphs to take.")
]
Checkpoint = Annotated[
    str | None, typer.Option("--checkpoint", metavar="PREFIX", help="The weights, if they are elsewhere.")
]
SignatureKey = Annotated[
    str | None, typer.Option("--signature", metavar="KEY", help="Which of the model's signatures to take.")
]
Outputs = Annotated[
    list[str] | None,
    typer.Option("--output", metavar="NAME", help="An output or any other tensor. May be repeated."),
]
Trust = Annotated[bool, typer.Option("--trust", help="Let the graph read and write files of its choosing.")]


def opened(path: str, tags: str | None, checkpoint: str | None, trust: bool = False) -> StoredModel:
    """The model that a command's arguments name."""
    from evergraph.inspection.models import open_model

    chosen = None if tags is None else [tag.strip() for tag in tags.split(",") if tag.strip()]
    return open_model(path, tags=chosen, checkpoint=checkpoint, trust=trust)
