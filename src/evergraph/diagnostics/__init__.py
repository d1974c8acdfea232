"""Looking into graphs, runs and checkpoints: the profiler, the debugger and `inspect_checkpoint`."""
