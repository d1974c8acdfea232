"""`tensorflow.python.util.tf_inspect`."""

import collections
import functools
import inspect as _inspect
from typing import TYPE_CHECKING

from evergraph.tf._lazy import lazy_names

if TYPE_CHECKING:
    from inspect import FullArgSpec, getdoc, getframeinfo, getmembers, getmodule, getmro

    from evergraph.platform.tf_inspect import (
        ArgSpec,
        currentframe,
        getargspec,
        getcallargs,
        getfile,
        getfullargspec,
        getsource,
        getsourcefile,
        getsourcelines,
        isbuiltin,
        isclass,
        isframe,
        isfunction,
        isgenerator,
        isgeneratorfunction,
        ismethod,
        ismodule,
        isroutine,
        stack,
    )

__getattr__ = lazy_names(__name__)
