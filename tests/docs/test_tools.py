"""The maintainers' commands. Those that record write into a copy of the repository."""

import re

from tests.docs.pages import ROOT, claim, runs
from tests.libraries import installed_folder
from tests.recordings import read_sections, same_text

TABLE = claim(".*from tests.sweep import .*", "python")
SWEEP = claim(r"\$TF1_PYTHON -m tests\.sweep\.record .*|pytest tests/sweep/.*")
CONFORMANCE = claim(r"\$TF1_PYTHON -m tests\.conformance\.record .*|pytest tests/conformance .*")


def test_the_sample_table_is_recorded_and_passes(clone, tf1_python):
    (table,), (record, check) = TABLE, SWEEP
    (clone.folder / "tests/sweep/tables/from_the_docs.py").write_text(table.text)

    assert "recorded 2 of 2 rows" in clone.run(record.text.replace("NAME", "from_the_docs"))
    assert " passed" in clone.run(check.text.replace("NAME", "from_the_docs"))


def test_a_topic_is_recorded_and_passes(clone, tf1_python):
    record, check = (
        each.text.replace("GROUP", "core").replace("TOPIC", "sample_topic") for each in CONFORMANCE
    )
    topic = clone.folder / "tests/conformance/cases/core/sample_topic.py"
    topic.write_text("import tensorflow as tf\ndef case_sum(): print(tf.Session().run(tf.add(1, 2)))\n")

    clone.run(record)

    assert read_sections(topic.with_suffix(".expected")) == {"case_sum": "3\n"}
    assert topic.with_suffix(".ops").read_text() == "Add Const\n"
    assert "1 passed" in clone.run(check)


@runs(r"python -m tests\.conformance\.checked_ops .*")
def test_finding_the_cases_that_check_ops(snippet, clone):
    table = clone.folder / "tests/conformance/checked_ops.tsv"
    table.write_text("")

    clone.run(snippet.text)

    assert [line.split()[0] for line in table.read_text().splitlines()] == ["ReadFile", "WriteFile"]


@runs(r"\$TF1_PYTHON tests/legacy/tensorflow/record\.py")
def test_recording_a_release(snippet, clone, tf1_python):
    path = "tests/legacy/tensorflow/programs/release_1_15.expected"
    (clone.folder / path).unlink()

    clone.run(snippet.text)

    assert same_text((clone.folder / path).read_text(), (ROOT / path).read_text(), 1e-4, 3e-5)


@runs(r"\$TF1_PYTHON -m tests\.fuzz\.record")
def test_recording_random_graphs(snippet, clone, tf1_python):
    clone.run(f"{snippet.text} --count 2")

    new, old = (list(read_sections(root / "tests/fuzz/quick.expected")) for root in (clone.folder, ROOT))
    assert new == old[:2]


@runs(r"python -m tests\.fuzz\.compare \d+")
def test_comparing_random_graphs(snippet, clone, tf1_python):
    assert "0 of 2 graphs differ" in clone.run(re.sub(r"\d+$", "2", snippet.text))


@runs(r"python -m tests\.fuzz\.(back_ends|tensors) \d+")
def test_comparing_the_back_ends(snippet, clone):
    assert "0 of 2 " in clone.run(re.sub(r"\d+$", "2", snippet.text))


@runs(r"\$TF1_PYTHON -m tests\.fuzz\.pipelines\.record")
def test_recording_random_pipelines(snippet, clone, tf1_python):
    clone.run(f"{snippet.text} --count 2")

    path = "tests/fuzz/pipelines/quick.expected"
    new, old = (list(read_sections(root / path).items()) for root in (clone.folder, ROOT))
    assert new == old[:2]


@runs(r"python -m tests\.fuzz\.pipelines\.compare \d+")
def test_comparing_random_pipelines(snippet, clone, tf1_python):
    assert "0 of 2 pipelines differ" in clone.run(re.sub(r"\d+$", "2", snippet.text))


@runs(r"python -m tests\.libraries\.record tf_slim")
def test_recording_a_library(snippet, clone, tf1_python):
    installed_folder("tf_slim")
    path = "tests/libraries/programs/use_tf_slim.expected"
    (clone.folder / path).unlink()

    clone.run(snippet.text)

    assert same_text(*((root / path).read_text("utf-8") for root in (clone.folder, ROOT)), 1e-3, 1e-5)


@runs(r"tools/record_compat_v2\.py")
def test_recording_compat_v2_again_changes_nothing(snippet, clone, tf1_python):
    tables = "tests/tf/compat_v2.tsv", "src/evergraph/tf/compat/v2/shared.tsv"
    for table in tables:
        (clone.folder / table).unlink()

    clone.run(f"$TF1_PYTHON {snippet.text}")

    assert all((clone.folder / table).read_bytes() == (ROOT / table).read_bytes() for table in tables)


@runs(r"tools/record_(signatures|internals)\.py")
def test_recording_signatures(snippet, clone, tf1_python):
    is_of_ops = "signatures" in snippet.text
    table = "src/evergraph/graph/signatures.tsv" if is_of_ops else "tests/tf/internal_modules.txt"
    (clone.folder / table).unlink()

    clone.run(f"$TF1_PYTHON {snippet.text}")

    assert (clone.folder / table).read_bytes() == (ROOT / table).read_bytes()


@runs(r"python tools/coverage\.py")
def test_the_page_has_the_coverage_tables_as_they_are_now(snippet, clone):
    printed = clone.run(snippet.text)

    assert printed and printed in (ROOT / "docs" / snippet.page).read_text("utf-8")


@runs(r"python tools/kill_while_saving\.py .*")
def test_killing_while_saving(snippet, clone):
    assert clone.run(f"{snippet.text} --kills 4").count("left the previous checkpoint") == 4


@runs(r"python tools/fuzz_formats\.py .*")
def test_fuzzing_formats(snippet, clone):
    counts = re.findall(r"\d+$", clone.run(f"{snippet.text} --rounds 50"), re.M)

    assert sum(map(int, counts)) == 50


@runs(r"pytest tests/\S+\.py")
def test_a_test_file_is_one_that_this_suite_runs(snippet, clone):
    assert re.search(r"\d+ tests? collected", clone.run(f"{snippet.text} --collect-only"))
