"""Running a computation where `torch.export` records it, with open sizes left open."""

from evergraph.porting.exporting.walk import exported
