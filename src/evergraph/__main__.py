"""`python -m evergraph`."""

from evergraph.cli import app

app(prog_name="evergraph")
