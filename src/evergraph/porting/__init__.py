"""`to_torch`: a part of a session's graph as a PyTorch module."""

from evergraph.porting.module import GraphModule
