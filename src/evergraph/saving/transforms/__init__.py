"""Rewriting stored graphs: `optimize_for_inference` and the Graph Transform Tool."""
