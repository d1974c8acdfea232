"""Ops on strings."""

from evergraph.ops.strings.joining import string_join
