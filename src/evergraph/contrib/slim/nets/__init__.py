"""Image classifiers, with the variable names of their published checkpoints."""
