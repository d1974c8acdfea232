"""The modules that define ops and load late: at their first use, or when a graph names one of their ops."""

# The packages above fill this, since the graph knows no kernels.
LATE_FAMILIES: list[str] = []
