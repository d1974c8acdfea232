"""Loads what every program needs, torch above all."""

from evergraph.platform.importing import lasting_imports

with lasting_imports():
    import evergraph.autodiff
    import evergraph.session
    import evergraph.variables
