"""Ready-made estimators, and the heads that give their logits a loss, predictions and metrics."""
