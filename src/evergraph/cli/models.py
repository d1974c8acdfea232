"""`evergraph model`, and the options that its commands share."""

from __future__ import annotations

import dataclasses
import json
import runpy
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import evergraph
from evergraph.cli.output import refusing_bad_input, show

if TYPE_CHECKING:
    from evergraph.inspection.models import StoredModel
    from evergraph.inspection.models.input_files import ImageOptions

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
CustomObjects = Annotated[
    Path | None,
    typer.Option(
        "--custom-objects",
        metavar="FILE.py",
        exists=True,
        dir_okay=False,
        help="Your Python file, which is run to define a Keras model's own layers and Lambda functions.",
    ),
]


def _tags(text: str | None) -> list[str] | None:
    return None if text is None else [tag.strip() for tag in text.split(",") if tag.strip()]


def _objects_in(script: Path | None) -> dict[str, object] | None:
    if script is None:
        return None
    evergraph.install()
    return {name: value for name, value in runpy.run_path(str(script)).items() if not name.startswith("__")}


def opened(
    path: str,
    tags: str | None,
    checkpoint: str | None,
    trust: bool = False,
    custom_objects: Path | None = None,
) -> StoredModel:
    """The model that a command's arguments name."""
    from evergraph.inspection.models import open_model

    objects = _objects_in(custom_objects)
    return open_model(path, tags=_tags(tags), checkpoint=checkpoint, trust=trust, custom_objects=objects)


@app.command("show")
@refusing_bad_input()
def show_model(
    path: ModelPath,
    tags: Tags = None,
    checkpoint: Checkpoint = None,
    custom_objects: CustomObjects = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Say what a model is: its inputs, outputs, parameters and ops. Exits with 1 if it will not run."""
    from evergraph.inspection.models.description import describe, description_lines
    from evergraph.inspection.models.locating import find_model

    found = describe(find_model(path, _tags(tags), checkpoint), _objects_in(custom_objects))
    if as_json:
        print(json.dumps(dataclasses.asdict(found), indent=2))
    else:
        show(description_lines(found))
    raise typer.Exit(int(any(problem.blocks for problem in found.problems)))


def _image_options(pixel_range: str, bgr: bool, gray: bool, size: str | None) -> ImageOptions:
    from evergraph.inspection.models.input_files import ImageOptions

    try:
        low, high = map(float, pixel_range.split(","))
    except ValueError:
        raise ValueError(f"--range takes two numbers, such as 0,1, and not {pixel_range!r}.") from None
    width, _, height = (size or "").partition("x")
    if size and not all(each.isdecimal() and int(each) for each in (width, height)):
        raise ValueError(f"--size takes a width and a height, such as 640x480, and not {size!r}.")
    return ImageOptions((low, high), bgr, gray, (int(width), int(height)) if size else None)


def _named_files(arguments: Sequence[str], unnamed: Sequence[str]) -> Iterator[tuple[str, Path]]:
    """A file without a name is for the one input in `unnamed`, or is a .npz file with arrays for several."""
    from evergraph.inspection.models.input_files import array_names

    for argument in arguments:
        name, has_name, file = argument.partition("=")
        if has_name and not Path(argument).is_file():
            yield name, Path(file)
        elif len(keys := array_names(Path(argument))) > 1 or (keys and len(unnamed) != 1):
            yield from ((key, Path(argument)) for key in keys)
        elif len(unnamed) == 1:
            yield unnamed[0], Path(argument)
        else:
            listed = ", ".join(unnamed) or "none"
            raise ValueError(
                f"Say which input {argument} is for, as --input NAME=FILE. The inputs are: {listed}."
            )


def _check_out(out: Path, force: bool, count: int) -> None:
    if out.suffix not in (".npy", ".npz"):
        raise ValueError(f"The name {out} must end in .npy or .npz.")
    if out.exists() and not force:
        raise ValueError(f"{out} exists. --force replaces it.")
    if out.suffix == ".npy" and count != 1:
        raise ValueError(
            f"{out} can hold one of the {count} outputs. Choose it with --output, or write a .npz file."
        )


@app.command("run")
@refusing_bad_input()
def run_model(
    path: ModelPath,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=FILE", help="A .npy, .npz or image file. May be repeated."),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="A number, true, false, a [list] or text. May be repeated."
        ),
    ] = None,
    outputs: Outputs = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Write the outputs as .npz, or one as .npy."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    pixel_range: Annotated[
        str, typer.Option("--range", metavar="LOW,HIGH", help="The values of black and white in images.")
    ] = "0,255",
    bgr: Annotated[bool, typer.Option("--bgr", help="Give images in OpenCV's order of colours.")] = False,
    gray: Annotated[
        bool, typer.Option("--gray", help="Give images one channel, where the graph leaves that open.")
    ] = False,
    size: Annotated[
        str | None,
        typer.Option(metavar="WIDTHxHEIGHT", help="Resize images whose size the graph leaves open."),
    ] = None,
    signature: SignatureKey = None,
    tags: Tags = None,
    checkpoint: Checkpoint = None,
    custom_objects: CustomObjects = None,
    trust: Trust = False,
) -> None:
    """Run a model on files, and print a summary of its outputs."""
    from evergraph.inspection.models import input_files, output_files

    images = _image_options(pixel_range, bgr, gray, size)
    if unpaired := [each for each in values or [] if "=" not in each]:
        raise ValueError(f"--set takes NAME=VALUE, and not {unpaired[0]!r}.")
    texts = [each.partition("=")[::2] for each in values or []]
    with opened(path, tags, checkpoint, trust, custom_objects) as model:
        usual = model.signature(signature, dict(texts), outputs or []).inputs
        named = {name for name, _ in texts} | {each.partition("=")[0] for each in inputs or []}
        files = list(_named_files(inputs or [], [name for name in usual if name not in named]))
        names = [name for name, _ in (*files, *texts)]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"The input {repeated[0]} is given twice.")
        chosen = model.signature(signature, names, outputs or [])
        if out:
            _check_out(out, force, len(chosen.outputs))
        feeds = {name: input_files.parse_value(text, name, chosen.inputs[name]) for name, text in texts}
        for name, file in files:
            feeds[name], remark = input_files.read_input(file, name, chosen.inputs[name], images)
            show([f"{remark} --range, --bgr, --gray and --size change that."] if remark else [], sys.stderr)
        results = model.run(feeds, outputs or [], signature)
    show(output_files.summary_lines(results))
    if out:
        renamed = output_files.write_results(out, results).items()
        show(
            (f"Stored {key} as {name}, since it is not safe as a path." for key, name in renamed), sys.stderr
        )
        show([f"Wrote {out}."], sys.stderr)
