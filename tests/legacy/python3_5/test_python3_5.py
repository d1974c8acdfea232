import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def printed(script, folder):
    command = [sys.executable, "-m", "evergraph", "run", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_it_prints_what_python_3_6_printed(tmp_path):
    assert printed(HERE / "program.py", tmp_path) == (HERE / "expected.txt").read_text()


@pytest.mark.parametrize(
    ("call", "result"),
    [
        # Python 3.5 and 2.7 took an unknown escape as its letter.
        (r"re.findall(r'\hat|[\y]\_', 'hat y_')", ["hat", "y_"]),
        # These are only written for today's `split`.
        ("re.split('(?=[A-Z])', 'aBc')", re.split("(?=[A-Z])", "aBc")),
        ("re.split(r' +|(?<=,)', 'a,b c')", re.split(" +|(?<=,)", "a,b c")),
        ("re.split('', 'ab')", re.split("", "ab")),
    ],
)
def test_patterns(tmp_path, call, result):
    (tmp_path / "a.py").write_text(f"import re\nprint({call})")
    assert printed("a.py", tmp_path) == f"{result}\n"


def test_json_takes_options_by_position(tmp_path):
    (tmp_path / "a.py").write_text(
        """
import io, json, numpy as np
file = io.StringIO()
print(json.dumps({(1,): 0, "a": np.float32(2)}, file), repr(file.getvalue()))
json.dump({"b": {1}, "a": "x"}, file, False, True, True, True, None, None, (",", ":"), list, True)
file.seek(0)
print(file.getvalue(), json.load(file, None, sorted), json.loads("[1.5]", "utf-8", None, None, str))
"""
    )
    assert printed("a.py", tmp_path) == """{"a": 2.0} ''\n{"a":"x","b":[1]} ['a', 'b'] ['1.5']\n"""


def test_text_is_added_to_written_bytes_and_other_mixtures_name_python_2(tmp_path):
    (tmp_path / "a.py").write_text(
        "for x in 'caf\\xe9', b'a', bytearray(b'b'): print(b'<' + x + b'>', x + b'!')\nb'a b'.split(' ')"
    )
    with pytest.raises(subprocess.CalledProcessError) as failed:
        printed("a.py", tmp_path)
    assert failed.value.stdout.splitlines() == [
        r"b'<caf\xc3\xa9>' b'caf\xc3\xa9!'",
        "b'<a>' b'a!'",
        "b'<b>' bytearray(b'b!')",
    ]
    assert failed.value.stderr.endswith("pass --python 2.\n")
