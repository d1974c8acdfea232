"""Recurrent networks with cuDNN's formulas and weight layout. They need no GPU."""
