"""Sessions, and the planner that turns a run into a Python function."""
