"""A short run of tools/fuzz_formats.py, which fails on an unclean error, a hang or a large allocation."""

from tools.fuzz_formats import fuzz


def test_damaged_files_give_only_clean_errors():
    outcomes = fuzz(rounds=250, seed=1)

    for target in ["fuzz_table", "fuzz_checkpoint", "fuzz_records"]:
        assert outcomes[target, "DataLossError"] > 20
        assert outcomes[target, "read"] > 0
