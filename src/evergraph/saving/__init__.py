"""Checkpoints, stored graphs and event files."""
