"""Nothing on a page goes untested."""

import importlib
import re
from pathlib import Path

from tests.docs.pages import CLAIMS, PAGES, SNIPPETS, Snippet, distinct, snippets_in


def test_every_command_and_example_has_a_test_that_runs_it():
    for path in Path(__file__).parent.glob("test_*.py"):
        importlib.import_module(f"tests.docs.{path.stem}")
    importlib.import_module("tests.distribute.servers.test_failures")

    claimed = {snippet for found in CLAIMS.values() for snippet in found}
    assert not [str(each) for each in SNIPPETS if each not in claimed], "Add a test to tests/docs."
    assert not [key for key, found in CLAIMS.items() if not found], "No page has these any more."


def test_fenced_and_inline_snippets_are_found():
    page = (
        "Run `make\nall`, `tools/a.py` or `tools/b.py` with `tf.add`.\n"
        "```console\n$ python tools/a.py  # why\nout\n$ ls\n```\n```sh\nls\n```\n"
    )

    assert distinct(snippets_in("p", page)) == [
        Snippet("p", "command", "python tools/a.py", "out\n"),
        Snippet("p", "command", "ls"),
        Snippet("p", "sh", "ls\n"),
        Snippet("p", "command", "make all"),
        Snippet("p", "command", "tools/b.py"),
    ]


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_settings_page_has_every_environment_variable():
    def names(paths):
        return {
            name for path in paths for name in re.findall(r"EVERGRAPH_\w+\b(?!\*)", path.read_text("utf-8"))
        }

    root = Path(__file__).parents[2]
    assert names([root / "docs/settings.md"]) == names((root / "src").rglob("*.py"))
