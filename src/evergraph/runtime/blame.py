"""A kernel's failure as the error that TensorFlow has for it."""

from __future__ import annotations

import re

import torch

from evergraph import errors
from evergraph.graph import Operation
from evergraph.runtime.program import REMOTE, Node


def blamed(error: BaseException, node: Node, advice: str = "") -> errors.OpError:
    """A kernel's failure as TensorFlow's error, naming the op and the line that made it."""
    op = (getattr(error, "op", None) if node.type == REMOTE else None) or node.op
    where = f"\n\t [[node {op.name} ({op.type}, defined at {op.origin})]]"
    return as_op_error(
        error, op, where + (f"\n\t    {op.origin.source}" if op.origin.source else "") + advice
    )


def as_op_error(error: BaseException, op: Operation | None, where: str) -> errors.OpError:
    """A kernel's failure in the class that TensorFlow has for it, with `where` after the message."""
    kind: type[errors.OpError] = errors.InvalidArgumentError
    message = str(error)
    if isinstance(error, errors.OpError):
        kind = type(error)
    elif isinstance(error, (MemoryError, torch.OutOfMemoryError)) or "allocate memory" in message:
        kind = errors.ResourceExhaustedError
    elif shapes := re.search(r"broadcast together with shapes \((.*?),?\) \((.*?),?\)", message):
        message = "Incompatible shapes: [{}] vs. [{}]".format(*shapes.groups())
    elif "must match the size of tensor" in message or "could not be broadcast" in message:
        message = f"Incompatible shapes: {message}"
    return kind(None, op, message + where).with_traceback(error.__traceback__)
