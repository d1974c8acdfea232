"""Sessions that initialize or restore themselves, run hooks and recover from failures."""
