"""The report as a tree of text."""

from __future__ import annotations

from collections.abc import Iterator

from evergraph.inspection.variables.records import Record
from evergraph.inspection.variables.scopes import Scope, Totals
from evergraph.inspection.wording import byte_text, counted, shape_text, table

_COLUMNS = ("name", "shape", "dtype", "size", "collections", "made at")


def tree_lines(root: Scope) -> list[str]:
    rows: list[tuple[str, ...]] = [_COLUMNS]
    notes: list[list[str]] = [[]]
    for scope, branch, stem in _branches(root, ""):
        rows.append(_row(scope, branch + scope.label))
        indent = stem + ("│ " if scope.children else "  ")
        notes.append([indent + note for note in _notes(scope.variable)] if scope.variable else [])
    lines = [line for row, below in zip(table(rows, right=[3]), notes) for line in (row, *below)]
    return [*lines, "", summary(root.totals)]


def summary(totals: Totals) -> str:
    return (
        f"{counted(totals.variables, 'variable')} with {counted(totals.size, 'element')}, "
        f"{totals.trainable_size:,} of them trainable, in {byte_text(totals.bytes)}."
    )


def _branches(scope: Scope, stem: str) -> Iterator[tuple[Scope, str, str]]:
    """Each scope below, with what is drawn before its own line and before the lines under it."""
    for position, child in enumerate(scope.children.values(), 1):
        branch, below = ("└─ ", "   ") if position == len(scope.children) else ("├─ ", "│  ")
        if not scope.path:
            branch = below = ""
        yield child, stem + branch, stem + below
        yield from _branches(child, stem + below)


def _row(scope: Scope, label: str) -> tuple[str, ...]:
    if (record := scope.variable) is None:
        totals = scope.totals
        held = f"({counted(totals.variables, 'variable')}, {totals.trainable_size:,} trainable)"
        return label + "/", "", "", f"{totals.size:,}", held, ""
    size = "?" if record.size is None else f"{record.size:,}"
    collections = " ".join(record.collections) or "none"
    if not record.knows_collections:
        collections = "constant" if record.kind == "constant" else "unknown"
    elif record.keras_layer or record.kind == "stored":  # Keras pays no heed to the collections.
        collections = "trainable" if record.is_trainable else "frozen" if record.is_frozen else "not trained"
    return label, shape_text(record.shape), record.dtype, size, collections, record.created_at or ""


def _notes(record: Record) -> Iterator[str]:
    if record.shared_at:
        yield f"shared at {', '.join(record.shared_at)}"
    if record.is_frozen and record.trained_by:
        yield f"frozen after {', '.join(record.trained_by)} was compiled, which still trains it"
    if record.passed_through:
        yield f"through {hooks_text(record)}"


def hooks_text(record: Record) -> str:
    return ", then ".join(
        f"{kind} {name}" + (f" ({line})" if line else "") for kind, name, line in record.passed_through
    )
