"""`make gpu-check`: the sweep, the conformance cases and the benchmarks on this machine's GPU."""
