import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_digits_reaches_97_percent():
    command = [sys.executable, "-m", "evergraph", "run", EXAMPLES / "digits.py"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=300).stdout
    assert float(printed.split()[-1].rstrip("%")) > 97
