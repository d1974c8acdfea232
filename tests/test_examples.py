import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_a_checkpoint_is_fine_tuned_in_torch(capsys):
    runpy.run_path(str(EXAMPLES / "fine_tune_in_torch.py"))
    before, after = (
        float(line.split()[-1].rstrip("%")) for line in capsys.readouterr().out.splitlines()[-2:]
    )
    assert before < 60 and after > 85
