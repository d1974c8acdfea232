"""The LinearOperator classes."""
