"""Exporting an estimator's model as a SavedModel."""
