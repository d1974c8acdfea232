"""Variables shared across devices, processes and machines."""
