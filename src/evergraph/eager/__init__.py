"""Eager execution, and functions that are traced into graphs."""
