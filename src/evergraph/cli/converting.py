"""`evergraph model convert`."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import evergraph
from evergraph.cli.models import (
    Checkpoint,
    CustomObjects,
    ModelPath,
    Outputs,
    SignatureKey,
    Tags,
    Trust,
    opened,
)
from evergraph.cli.output import refusing_bad_input, show

if TYPE_CHECKING:
    from onnx import ModelProto


def _pairs(arguments: Sequence[str] | None, option: str, form: str) -> dict[str, str]:
    pairs = {}
    for argument in arguments or []:
        name, has_value, value = argument.partition("=")
        if not has_value and option != "--input":
            raise ValueError(f"{option} takes {form}, and not {argument!r}.")
        if name in pairs:
            raise ValueError(f"{option} names {name} twice.")
        pairs[name] = value
    return pairs


def _shape(text: str) -> list[int | None]:
    words = [word.strip() for word in text.strip("[]()").split(",") if word.strip()]
    if not all(word.isdecimal() or word in ("-1", "?", "None") for word in words):
        raise ValueError(f"--shape takes sizes such as -1,224,224,3, where -1 stays open, and not {text!r}.")
    return [int(word) if word.isdecimal() else None for word in words]


def _summary(model: ModelProto, out: Path) -> Iterator[str]:
    from onnx import helper

    from evergraph.inspection.wording import shape_text
    from evergraph.runtime.backends.onnx.export import LARGEST_DIFFERENCE, STATES, UNCOMPARED
    from evergraph.runtime.backends.onnx.storing import weights_path

    for side, values in (("Input", model.graph.input), ("Output", model.graph.output)):
        for value in values:
            tensor = value.type.tensor_type
            sizes = tuple(size.dim_value if size.HasField("dim_value") else None for size in tensor.shape.dim)
            dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type).name.replace("object", "string")
            yield f"{side} {value.name}: {dtype} {shape_text(sizes if tensor.HasField('shape') else None)}"
    notes = {entry.key: entry.value for entry in model.metadata_props}
    if STATES in notes:
        yield f"The model keeps state in {notes[STATES]}. Feed each NAME what NAME_next gave last."
    if LARGEST_DIFFERENCE in notes:
        yield f"Checked in onnxruntime: the largest difference is {notes[LARGEST_DIFFERENCE]}."
    if UNCOMPARED in notes:
        yield f"No values were compared of these, which were random or empty: {notes[UNCOMPARED]}."
    if any(weight.external_data for weight in model.graph.initializer):
        yield f"Wrote the weights to {weights_path(out)}, which must stay beside the model."
    yield f"Wrote {out}."


@refusing_bad_input()
def convert(
    path: ModelPath,
    out: Annotated[Path, typer.Argument(metavar="OUT.onnx", dir_okay=False, help="The file to write.")],
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            "--input",
            metavar="NAME[=FILE]",
            help="Make any tensor an input. FILE is a sample to check the model on. May be repeated.",
        ),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Fix an input, such as is_training. May be repeated."
        ),
    ] = None,
    shapes: Annotated[
        list[str] | None,
        typer.Option(
            "--shape", metavar="NAME=-1,224,224,3", help="Narrow an input's shape. May be repeated."
        ),
    ] = None,
    outputs: Outputs = None,
    force: Annotated[bool, typer.Option("--force", help="Replace OUT.onnx if it exists.")] = False,
    check: Annotated[bool, typer.Option(help="Compare the model in onnxruntime with the session.")] = True,
    signature: SignatureKey = None,
    tags: Tags = None,
    checkpoint: Checkpoint = None,
    custom_objects: CustomObjects = None,
    trust: Trust = False,
) -> None:
    """Write a model as ONNX, and check it in onnxruntime."""
    from evergraph.inspection.models import input_files

    if out.suffix != ".onnx":
        raise ValueError(f"The name {out} must end in .onnx.")
    if out.exists() and not force:
        raise ValueError(f"{out} exists. --force replaces it.")
    files, texts = _pairs(inputs, "--input", "NAME"), _pairs(values, "--set", "NAME=VALUE")
    sizes = {name: _shape(text) for name, text in _pairs(shapes, "--shape", "NAME=SIZES").items()}
    if both := texts.keys() & {*files, *sizes}:
        raise ValueError(
            f"--set fixes {', '.join(sorted(both))}, which therefore takes no --input or --shape."
        )
    try:
        importlib.import_module("evergraph.runtime.backends.onnx.export")
    except ModuleNotFoundError as error:
        raise ValueError(error.msg) from None
    with opened(path, tags, checkpoint, trust, custom_objects) as model:
        chosen = model.signature(signature, {**files, **texts, **sizes}, outputs or [])
        tensors = chosen.inputs
        model.check_confined(chosen.outputs.values(), tensors.values())
        fixed = {name: input_files.parse_value(text, name, tensors[name]) for name, text in texts.items()}
        samples = {
            name: input_files.read_input(Path(file), name, tensors[name], input_files.ImageOptions())[0]
            for name, file in files.items()
            if file
        }
        converted = evergraph.to_onnx(
            model.session,
            tensors,
            chosen.outputs,
            out,
            fixed={**model.assets, **fixed},
            shapes=sizes,
            samples=samples,
            check=check,
            overwrite=force,
        )
    show(f"Fixed {name} at its default. --input keeps it open." for name in chosen.optional)
    show(_summary(converted, out))
