"""The version of TensorFlow that evergraph stands in for, as programs check it."""

from __future__ import annotations

import platform

VERSION = "1.15.5"
GIT_VERSION = "evergraph"
COMPILER_VERSION = platform.python_compiler()
GRAPH_DEF_VERSION = 134
GRAPH_DEF_VERSION_MIN_CONSUMER = 0
GRAPH_DEF_VERSION_MIN_PRODUCER = 0
