"""Code that a monitored session calls around each run."""
