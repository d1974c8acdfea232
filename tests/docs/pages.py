"""Every command and example of the README and docs/, and which of them the tests have claimed."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)
PROMPT = re.compile(r"^\$ (.*?)(?: +# .*)?\n((?:(?!\$ ).*\n)*)", re.M)
PROGRAMS = r"evergraph|python3?|pytest|make|pip|export|ruff|mypy|bash|torchrun|tensorboard|\$\w+"
INLINE = re.compile(rf"(\w+=\S+ )*({PROGRAMS}) .+")
SCRIPT = re.compile(r"(benchmarks|tools|examples)/[\w-]+(\.py)?|\.ci/run")


class Snippet(NamedTuple):
    page: str
    kind: str  # "command", or the language of a fenced block
    text: str
    shown: str = ""  # What the page says that a command prints.

    def __str__(self):
        return f"{self.page}: {self.text.splitlines()[0]}"


def snippets_in(page, text):
    for language, block in FENCE.findall(text):
        if language == "console" and block.startswith("$ "):
            yield from (Snippet(page, "command", *pair) for pair in PROMPT.findall(block))
        else:
            yield Snippet(page, language, block)
    for span in re.findall(r"`([^`]+)`", FENCE.sub("", text)):
        line = " ".join(span.split())
        if INLINE.fullmatch(line) or SCRIPT.fullmatch(line):
            yield Snippet(page, "command", line)


def distinct(snippets):
    """One of each command. A script's bare name counts only if no command runs that script."""
    kept = {}
    for snippet in snippets:
        kept.setdefault(snippet[1:], snippet)
    arguments = {word for each in kept.values() if each.kind == "command" for word in each.text.split()[1:]}
    return [each for each in kept.values() if each.text not in arguments]


SNIPPETS = distinct(each for page in PAGES for each in snippets_in(page.name, page.read_text("utf-8")))
CLAIMS = {}


def claim(pattern, kind="command", page=None):
    """The snippets that match as a whole. The caller must run them all."""
    CLAIMS[pattern, kind, page] = found = [
        each
        for each in SNIPPETS
        if each.kind == kind and page in (None, each.page) and re.fullmatch(pattern, each.text, re.S)
    ]
    return found


def runs(pattern, kind="command", page=None):
    """Call the test with each snippet that matches."""
    return pytest.mark.parametrize("snippet", claim(pattern, kind, page), ids=str)
