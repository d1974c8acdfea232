"""The examples and commands of the pages that have no test of their own."""

import itertools
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "docs/running.md", "docs/pytorch.md", "docs/performance.md"]


def blocks(language):
    texts = ((ROOT / page).read_text(encoding="utf-8") for page in PAGES)
    return [block for text in texts for block in re.findall(rf"```{language}\n(.*?)```", text, re.S)]


# Installing, `make` and the benchmarks take minutes. The demo that `make demo` runs has its own test.
COMMANDS = [
    (command, output)
    for block in blocks("console")
    for command, output in re.findall(r"^\$ (evergraph .*)\n((?:[^$].*\n)*)", block, re.M)
    if "run examples/digits.py" not in command
]


def run(command, **options):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "PATH": path}, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("command", "output"), COMMANDS, ids=[command for command, _ in COMMANDS])
def test_command(command, output):
    assert output in run("python -m " + command, shell=True, cwd=ROOT)


@pytest.mark.parametrize("source", blocks("python"), ids=itertools.count())
def test_example(source, tmp_path):
    run([sys.executable, "-c", source], cwd=tmp_path)


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
