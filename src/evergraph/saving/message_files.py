"""Files that hold one protocol buffer, in binary or as text."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from google.protobuf import descriptor_pool, text_format
from google.protobuf.message import DecodeError

from evergraph.graph import Graph
from evergraph.platform import gfile
from evergraph.platform.files import PathLike, replacing


class _TensorFlowTypes:
    """Finds the messages that a text file packs in `Any` fields. Their package has another name here."""

    def FindMessageTypeByName(self, name: str) -> Any:
        return descriptor_pool.Default().FindMessageTypeByName(name.replace("tensorflow.", "tensorboard.", 1))


def read_message(path: PathLike, kind: Any, as_text: bool | None = None) -> Any:
    """The message of class `kind` in a file. Raises OSError if it holds none; None accepts both forms."""
    shown = os.fsdecode(path)
    if not gfile.exists(path) or gfile.isdir(path):
        raise OSError(f"File {shown} does not exist.")
    content, reasons = gfile.read_file_to_string(path, binary_mode=True), []
    for is_text in (False, True) if as_text is None else (as_text,):
        try:
            if is_text:
                message = text_format.Merge(
                    content.decode("utf-8-sig"), kind(), descriptor_pool=_TensorFlowTypes()
                )
            else:
                message = kind.FromString(content)
        except (DecodeError, text_format.ParseError, ValueError, RecursionError) as error:
            reasons.append(f"As {'text' if is_text else 'binary'}: {str(error)[:200]}.")
            continue
        if message.ListFields():
            return message
        reasons.append(f"As {'text' if is_text else 'binary'}: it is empty.")
    raise OSError(
        f"Cannot parse file {shown} as a {kind.__name__}: it is cut short, damaged or of another kind. "
        + " ".join(reasons)
    )


@contextlib.contextmanager
def naming_file(path: PathLike) -> Iterator[None]:
    """Add the file's name to errors about what it holds. These files have no checksum to fail earlier."""
    try:
        yield
    except (KeyError, ValueError) as error:
        kind = KeyError if isinstance(error, KeyError) else ValueError
        raise kind(f"Cannot import {os.fsdecode(path)}: {'; '.join(map(str, error.args))}") from error


def write_message(path: PathLike, message: Any, as_text: bool) -> None:
    """Replace a file in one step, so that no reader sees a part of it. Makes its folder if need be."""
    content = (
        text_format.MessageToString(message).encode()
        if as_text
        else message.SerializeToString(deterministic=True)
    )
    if folder := os.path.dirname(path):
        gfile.makedirs(folder)
    with replacing(path) as file:
        file.write(content)


def write_graph(graph_or_graph_def: Any, logdir: PathLike, name: PathLike, as_text: bool = True) -> str:
    """Write a graph, or any message, to the file `name` in `logdir`, and return the path."""
    given = graph_or_graph_def
    path = os.path.join(os.fsdecode(logdir), os.fsdecode(name))
    write_message(path, given.as_graph_def() if isinstance(given, Graph) else given, as_text)
    return path
