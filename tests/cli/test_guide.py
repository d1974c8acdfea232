"""The commands and examples in docs/explaining.md print what it shows."""

import doctest
import re
from pathlib import Path

import pytest
import tensorflow as tf

PAGE = (Path(__file__).parents[2] / "docs/explaining.md").read_text("utf-8")
PYTHON = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize(
    "example", [each for each in PYTHON if each.startswith(">>>")], ids=["error", "report"]
)
def test_example(example):
    test = doctest.DocTestParser().get_doctest(example, {"tf": tf}, "explaining.md", None, 0)

    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)

    assert result.attempted and not result.failed


def test_commands(command):
    Path("model.py").write_text(next(each for each in PYTHON if each.startswith("import")))
    commands = re.findall(r"^\$ evergraph (.*?)\n(.*?)(?=^\$ |^```)", PAGE, re.DOTALL | re.MULTILINE)

    for line, shown in commands:
        printed = command(line, status=int("checkpoint diff" in line)).stdout
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert len(commands) == PAGE.count("$ evergraph")
