"""The benchmarks run to their end, at small sizes. What they measure is not judged."""

import re

import pytest
from PIL import Image

from tests.docs.pages import runs
from tests.docs.terminal import BIN
from tests.docs.test_setup import make_with

TINY_WORKLOAD = """import tensorflow as tf

def tiny():
    session, value = tf.Session(), tf.random_normal([2])
    return lambda: session.run(value)

WORKLOADS = {tiny: 20}
"""


def labels(printed):
    """What stands before the figures, in each line that ends with some."""
    return [label.strip() for label in re.findall(r"^(.*?)(?: +[\d.]+)+$", printed, re.M)]


@pytest.fixture
def small(tmp_path):
    (tmp_path / "tiny.py").write_text(TINY_WORKLOAD)
    return f"--rounds 1 --workloads {tmp_path / 'tiny.py'}"


@runs("make bench")
def test_make_bench(snippet, clone, small, tf1_python):
    printed = clone.run(f"{snippet.text} {make_with(BIN)} WORKLOADS='{small}'")

    assert labels(printed) == ["tiny", "lowest", "geometric mean"]


@runs(r"python benchmarks/compare\.py \$TF1_PYTHON --workloads benchmarks/(field|keras_fit)\.py")
def test_other_workloads(snippet, clone, small, tf1_python):
    assert (clone.folder / snippet.text.split()[-1]).exists()
    assert labels(clone.run(f"{snippet.text} {small}")) == ["tiny", "lowest", "geometric mean"]


@runs(r"python benchmarks/compare\.py TF2_PYTHON --peer compat-v1")
def test_comparing_with_compat_v1(snippet, clone, small, tf1_python):
    # 1.15.5 has that module too.
    printed = clone.run(f"{snippet.text.replace('TF2_PYTHON', tf1_python)} {small}")

    assert labels(printed) == ["tiny", "lowest", "geometric mean"]


@runs(r"python benchmarks/pipelines\.py \$TF1_PYTHON")
def test_pipelines(snippet, clone, tf1_python):
    assert labels(clone.run(f"{snippet.text} --only slices --batches 10")) == ["slices"]


@runs(r"python benchmarks/checkpoint\.py \$TF1_PYTHON")
def test_checkpoint(snippet, clone, tf1_python):
    printed = clone.run(f"{snippet.text} --rounds 1 --variables 2 --last save")

    assert re.findall(r"(\w+) +save +[\d.]+ s", printed) == ["evergraph", "tensorflow"]


@runs(r"benchmarks/distributed\.py")
def test_strategies(snippet, clone):
    assert labels(clone.run(f"evergraph run {snippet.text}")) == [
        "no strategy",
        "two replicas",
        "two workers",
    ]


@runs(r"evergraph run benchmarks/parameter_server\.py")
def test_parameter_server(snippet, clone):
    assert len(labels(clone.run(f"{snippet.text} --seconds 0"))) == 4


@runs(r"benchmarks/growth\.py")
def test_growth(snippet, clone):
    printed = clone.run(f"python {snippet.text} --layers 1 --batch 2 --steps 100")

    assert (printed.count("ms a step"), printed.count("MB after")) == (3, 4)


@runs(r"benchmarks/long_chain\.py")
def test_long_chain(snippet, clone):
    assert re.findall(r"^ +(\d+) ", clone.run(f"python {snippet.text} 10 100"), re.M) == ["10", "100"]


@runs(r"benchmarks/chart\.py")
def test_chart(snippet, clone):
    chart = clone.folder / "docs/performance.png"
    chart.unlink()

    clone.run(f"python {snippet.text}")

    assert len(Image.open(chart).getcolors(1 << 16)) > 2


@runs(r"python benchmarks/program\.py \$TF1_PYTHON train\.py")
def test_any_program(snippet, clone, tmp_path, tf1_python):
    script = tmp_path / "train.py"
    script.write_text(TINY_WORKLOAD + "step = tiny()\nwhile True:\n    step()\n")
    command = snippet.text.replace("$TF1_PYTHON train.py", f"--seconds 0.2 --rounds 1 {tf1_python} {script}")

    assert re.fullmatch(r"step [\d.]+ loop [\d.]+ job [\d.]+ \(\d+ calls\)\n", clone.run(command))
