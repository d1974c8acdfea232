"""The commands for other machines and versions, as far as they run without a GPU or the network."""

import re

from tests.docs.pages import runs
from tests.docs.terminal import BIN
from tests.docs.test_setup import make_with


@runs("make gpu-check")
def test_the_gpu_check_writes_a_report(snippet, clone):
    arguments = "GPU_CHECK_ARGS='--simulated cuda --only benchmarks --models 1 --step-seconds 0 --minutes 60'"

    clone.run(f"{snippet.text} {make_with(BIN)} {arguments}")

    report = (clone.folder / "gpu-report.txt").read_text()
    assert "name: simulated" in report
    assert re.search(r"^mlp_train +[\d.]+ +[\d.]+ +1$", report, re.M)


@runs(r"EVERY=1 pytest tests/sweep/test_on_gpu\.py .*")
def test_everything_on_the_simulated_gpus(snippet, clone):
    assert "2 passed" in clone.run(f"{snippet.text} -k 'keep_to_their_device and string_joining'")


@runs("make (lowest|newest)")
def test_other_versions_are_tested_in_an_environment_of_their_own(snippet, clone):
    name, planned = snippet.text.split()[1], clone.run(f"{snippet.text} --dry-run {make_with(BIN)}")

    assert f"--resolution {'lowest-direct' if name == 'lowest' else 'highest'} " in planned
    assert f"--constraint .venv/{name}/pins.txt" in planned
    assert f"\n.venv/{name}/bin/pytest" in planned


@runs(r"pip install torch --index-url \S+")
def test_pip_takes_the_command_for_the_cpu_build(snippet, clone):
    assert "Requirement already satisfied: torch" in clone.run(
        f"{snippet.text} --dry-run --no-index --no-deps"
    )
