"""Invertible functions that know the determinant of their Jacobian."""
