"""The page on variables and the tour say what happens."""

import doctest
import re
import runpy
from pathlib import Path

import pytest
import tensorflow as tf

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/variables.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example_on_the_page_prints_what_it_shows(example):
    test = doctest.DocTestParser().get_doctest(example, {"tf": tf}, "variables.md", None, 0)

    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)

    assert result.attempted and not result.failed


def test_tour_prints_what_it_does_on_tensorflow(capsys):
    runpy.run_path(str(ROOT / "examples/variables_tour.py"), run_name="__main__")

    assert capsys.readouterr().out == Path(__file__).with_name("tour.expected").read_text()
