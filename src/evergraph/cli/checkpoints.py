"""`evergraph checkpoint`."""

from __future__ import annotations

import json
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from evergraph.cli import variables
from evergraph.cli.output import progress, refusing_bad_input, show
from evergraph.formats.hdf5 import is_hdf5_file
from evergraph.platform.files import replacing

app = typer.Typer(no_args_is_help=True, help="List, compare, rename and export checkpoints.")

Checkpoint = Annotated[
    str,
    typer.Argument(
        metavar="CHECKPOINT", help="A prefix, one of its files, a folder for its latest, or a model."
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command("list")
@refusing_bad_input()
def list_keys(checkpoint: Checkpoint, as_json: AsJson = False) -> None:
    """Show each key with its dtype, shape and size."""
    from evergraph.inspection.checkpoints import contents, slots
    from evergraph.inspection.wording import byte_text, counted, shape_text, table

    reader = contents.open_named(checkpoint)
    entries = contents.entries_of(reader)
    state = slots.optimizer_keys(entries)
    sizes = {key: math.prod(reader.tensors[key].shape) for key in entries}
    if as_json:
        listed = [
            {"name": key, **entry._asdict(), "size": sizes[key], "optimizer": key in state}
            for key, entry in entries.items()
        ]
        print(json.dumps({"checkpoint": reader.path, "tensors": listed}, indent=2))
        return
    rows = [
        (key, dtype, shape_text(shape), f"{sizes[key]:,}", "optimizer" * (key in state))
        for key, (dtype, shape) in entries.items()
    ]
    amounts = f"{counted(sum(sizes.values()), 'element')}, {byte_text(contents.byte_count(reader, entries))}"
    show([*table(rows, right=[3]), f"{reader.path}: {counted(len(entries), 'tensor')}, {amounts}."])


@app.command(context_settings=variables.PASS_UNKNOWN_ON)
@refusing_bad_input()
def diff(
    checkpoint: Checkpoint,
    other: Annotated[str, typer.Argument(metavar="OTHER", help="A checkpoint, a .meta file or a script.")],
    arguments: variables.ScriptArguments = None,
    values: Annotated[bool, typer.Option(help="Between two checkpoints, compare the values too.")] = True,
    as_json: AsJson = False,
    keep_going: variables.KeepGoing = False,
) -> None:
    """Compare with another checkpoint, or with a graph's global variables. Exits with 1 if they differ."""
    from evergraph.inspection.checkpoints import comparing, contents
    from evergraph.inspection.wording import counted, table

    first = contents.open_named(checkpoint)
    ours = contents.entries_of(first)
    if other.endswith((".py", *variables.GRAPH_SUFFIXES)):
        report, has_failed = variables.load_report(Path(other), arguments or [], keep_going)
        if has_failed:
            raise ValueError(f"{other} failed, so there is no whole graph to compare with.")
        theirs = comparing.saved_entries(report.variables.values())
        if stored_layers := getattr(first, "layers", None):
            ours = {key: ours[key] for keys in stored_layers.values() for key in keys}
            theirs = comparing.keras_entries(stored_layers, report.variables, report.keras_models)
        found = comparing.compare_entries(ours, theirs)
    elif arguments:
        raise ValueError(f"Only a script takes arguments: {' '.join(arguments)}")
    else:
        second = contents.open_named(other)
        theirs = contents.entries_of(second)
        found = comparing.compare_entries(ours, theirs)
        common = {key: entry for key, entry in ours.items() if values and theirs.get(key) == entry}
        with progress("Comparing", contents.byte_count(first, common)) as advance:
            found += comparing.compare_values(first, second, common, advance)
    agreeing = len(ours.keys() - {difference.key for difference in found})
    if as_json:
        print(json.dumps({"agreeing": agreeing, "differences": [each._asdict() for each in found]}, indent=2))
    else:
        labels = {"only_in_first": f"only in {checkpoint}", "only_in_second": f"only in {other}"}
        show(table([(labels.get(kind, kind), key, detail) for kind, key, detail in found]))
        show([f"{counted(len(found), 'difference')}, and {counted(agreeing, 'key')} alike."])
    raise typer.Exit(int(bool(found)))


@app.command()
@refusing_bad_input()
def rename(
    checkpoint: Checkpoint,
    output: Annotated[str | None, typer.Argument(metavar="OUTPUT", help="The prefix of the copy.")] = None,
    patterns: Annotated[
        list[str] | None, typer.Option("--from", metavar="REGEX", help="What to replace. May be repeated.")
    ] = None,
    replacements: Annotated[
        list[str] | None, typer.Option("--to", metavar="TEXT", help=r"Its replacement, with \1 for a group.")
    ] = None,
    old_lstm: Annotated[
        bool, typer.Option("--old-lstm", help="First update the names of cells from before TensorFlow 1.2.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the new names and write nothing.")] = False,
) -> None:
    """Write a copy with other keys. No existing file is changed."""
    from evergraph.formats.checkpoint import BundleReader, Version1Reader
    from evergraph.inspection.checkpoints import contents, renaming
    from evergraph.inspection.wording import counted, table

    patterns, replacements = patterns or [], replacements or []
    if len(patterns) != len(replacements) or not (patterns or old_lstm):
        raise ValueError("Give --old-lstm, or a --to for each --from.")
    if output is not None:
        renaming.check_unused(output)
    elif not dry_run:
        raise ValueError("Give the prefix of the copy, or --dry-run.")
    reader = contents.open_named(checkpoint)
    if not isinstance(reader, BundleReader | Version1Reader):
        kind = "a Keras file" if is_hdf5_file(reader.path) else "a frozen graph"
        raise ValueError(f"{reader.path} is {kind}, and a copy with other keys would be a checkpoint.")
    rules = [*(renaming.OLD_LSTM_RULES if old_lstm else []), *zip(patterns, replacements)]
    names = renaming.new_keys(sorted(reader.tensors), rules)
    changes = [(key, "->", name) for key, name in names.items() if key != name]
    if not changes:
        raise ValueError(f"No key would change. `evergraph checkpoint list {checkpoint}` shows the keys.")
    outcome = "would change; nothing was written"
    if output is not None and not dry_run:
        with progress("Writing", contents.byte_count(reader, names)) as advance:
            renaming.write_renamed(reader, names, output, advance)
        outcome = f"changed in {output}"
    show([*table(changes), f"{len(changes):,} of {counted(len(names), 'key')} {outcome}."])


@app.command()
@refusing_bad_input()
def export(
    checkpoint: Checkpoint,
    output: Annotated[
        Path, typer.Argument(metavar="OUTPUT", dir_okay=False, help="A .safetensors or .npz file.")
    ],
    with_slots: Annotated[bool, typer.Option("--with-slots", help="Keep the optimizer's state.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace OUTPUT if it exists.")] = False,
) -> None:
    """Write the weights in a format that other frameworks read, with their names and layouts unchanged."""
    from evergraph.inspection.checkpoints import contents, exporting, slots
    from evergraph.inspection.wording import byte_text, counted

    if (form := exporting.FORMATS.get(output.suffix)) is None:
        raise ValueError(f"The name {output} must end in {' or '.join(exporting.FORMATS)}.")
    reader = contents.open_named(checkpoint)
    if output.exists() and (not force or output.resolve() == Path(reader.path).resolve()):
        raise ValueError(f"{output} exists. --force replaces it, unless it is the input.")
    entries = contents.entries_of(reader)
    state = set() if with_slots else slots.optimizer_keys(entries)
    wanted = {key: entry for key, entry in entries.items() if key not in state}
    unfit = {key: why for key, entry in wanted.items() if (why := form.objection(reader, key, entry))}
    kept = {key: entry for key, entry in wanted.items() if key not in unfit}
    size = contents.byte_count(reader, kept)
    with progress("Exporting", size) as advance, replacing(output) as file:
        form.write(file, reader, kept, advance)
    show((f"Left out {key}: {why}." for key, why in unfit.items()), sys.stderr)
    renamed = form.renamed(kept).items()
    show((f"Stored {key} as {name}, since it is not safe as a path." for key, name in renamed), sys.stderr)
    show([f"Wrote {counted(len(kept), 'tensor')}, {byte_text(size)}, to {output}."])
    if state:
        show([f"Left out {counted(len(state), 'tensor')} of optimizer state, which --with-slots keeps."])
