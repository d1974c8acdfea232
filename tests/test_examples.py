import runpy
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_digits_reaches_97_percent():
    command = [sys.executable, "-m", "evergraph", "run", EXAMPLES / "digits.py"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=300).stdout
    assert float(printed.split()[-1].rstrip("%")) > 97


def test_a_checkpoint_is_fine_tuned_in_torch(capsys):
    runpy.run_path(str(EXAMPLES / "fine_tune_in_torch.py"))
    before, after = (
        float(line.split()[-1].rstrip("%")) for line in capsys.readouterr().out.splitlines()[-2:]
    )
    assert before < 60 and after > 85


def test_mirrored_replicas_find_the_line(capsys):
    runpy.run_path(str(EXAMPLES / "mirrored.py"), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == ["2 replicas, loss 0.0000", "weights 2.00 -1.00 0.50 3.00"]
