"""Listing, comparing, renaming and exporting checkpoints, one tensor at a time."""
