import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_tour_prints_what_it_does_on_tensorflow(capsys):
    runpy.run_path(str(ROOT / "examples/variables_tour.py"), run_name="__main__")

    assert capsys.readouterr().out == Path(__file__).with_name("tour.expected").read_text()
