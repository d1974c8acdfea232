import re
from pathlib import Path

import pytest

MODEL = """from evergraph import tf

with tf.variable_scope("encoder"):
    tf.get_variable("kernel", [128, 64])
with tf.variable_scope("encoder"):
    tf.get_variable("kernel", [128, 64])
"""


def test_the_readme_shows_a_real_message():
    readme = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    (shown,) = re.findall(r"```text\nValueError: (.*?)\n```", readme, re.S)
    with pytest.raises(ValueError) as raised:
        exec(compile(MODEL, "model.py", "exec"), {})
    assert str(raised.value).startswith(shown)
