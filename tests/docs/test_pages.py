"""Nothing on a page goes untested."""

import importlib
import re
from pathlib import Path

from tests.docs.pages import CLAIMS, FENCE, PAGES, ROOT, SNIPPETS, Snippet, distinct, snippets_in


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


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        text = FENCE.sub("", page.read_text("utf-8"))
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {name}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme, *pages = PAGES
    assert not [page.name for page in pages if f"](docs/{page.name}" not in readme.read_text("utf-8")]


def test_the_map_of_namespaces_names_real_paths():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").split("### Where TensorFlow's names are")[1]
    places = " ".join(re.findall(r"([^|]*)\|$", section.split("\n#")[0], re.M)[1:])
    paths = re.findall(r"`(\S+(?:/|\.py))`", places)
    assert paths and not [path for path in paths if not (ROOT / "src/evergraph" / path).exists()]


def test_the_settings_page_has_every_environment_variable():
    def names(paths):
        return {
            name for path in paths for name in re.findall(r"EVERGRAPH_\w+\b(?!\*)", path.read_text("utf-8"))
        }

    assert names([ROOT / "docs/settings.md"]) == names((ROOT / "src").rglob("*.py"))
