"""Names in snake case. TensorFlow's modules, layers and ops each treat digits in their own way."""

from __future__ import annotations

import re


def snake_case(name: str, *, word_ends: str = "a-z", second_letters: str = "a-z") -> str:
    """A capital starts a word if it follows one of `word_ends`, or comes before one of `second_letters`."""
    return re.sub(f"(?<=[{word_ends}])(?=[A-Z])|(?<=.)(?=[A-Z][{second_letters}])", "_", name).lower()
