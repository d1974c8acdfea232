"""The ops. The most used families share this flat namespace; the others load at their first use."""

from typing import TYPE_CHECKING

import lazy_loader

from evergraph.graph import constant
from evergraph.ops.array import *
from evergraph.ops.control_flow import *
from evergraph.ops.math import *
from evergraph.ops.nn import *
from evergraph.ops.placeholder import identity, no_op, placeholder, placeholder_with_default
from evergraph.ops.random import *
from evergraph.ops.state import *

if TYPE_CHECKING:
    from evergraph.ops import (
        distributions,
        image,
        io,
        linalg,
        lookup,
        parsing,
        queues,
        recurrent,
        signal,
        sparse,
        strings,
        summaries,
        updates,
    )
else:
    _LATE = """distributions image io linalg lookup parsing queues recurrent signal sparse strings summaries
        updates"""
    __getattr__ = lazy_loader.attach(__name__, _LATE.split())[0]
