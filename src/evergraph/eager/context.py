"""Asking for the mode of execution, and switching it for a block."""

from __future__ import annotations

from contextlib import AbstractContextManager

from evergraph import graph
from evergraph.eager import devices
from evergraph.eager.execution import EAGER
from evergraph.graph import Graph, executing_eagerly
from evergraph.graph.scopes import graph_for_sessions
from evergraph.platform import process
from evergraph.runtime.devices import accelerators


def graph_mode() -> AbstractContextManager[Graph]:
    return graph_for_sessions().as_default()


def eager_mode() -> AbstractContextManager[Graph]:
    return EAGER.as_default()


def num_gpus() -> int:
    return len(accelerators())


def device(name: str | None) -> AbstractContextManager[None]:
    return graph.device(name)


def ensure_initialized() -> None:
    """Settle now what the first op would: the process's threads and other settings."""
    process.prepare()


def global_seed() -> int | None:
    return EAGER.seed


def scope_name() -> str:
    """The open name scope of eager execution, with its closing slash."""
    prefix = EAGER.get_name_scope()
    return prefix and prefix + "/"


class Context:
    """What `context()` gives: the functions of this module as methods."""

    executing_eagerly = staticmethod(executing_eagerly)
    num_gpus = staticmethod(num_gpus)
    device = staticmethod(device)
    scope_name = property(lambda self: scope_name())
    device_name = property(lambda self: devices.block_name())


_CONTEXT = Context()


def context() -> Context:
    return _CONTEXT
