"""Estimators, which train, evaluate and export the model that a function builds, and feature columns."""
