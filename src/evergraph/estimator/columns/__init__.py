"""Feature columns: descriptions of how named features become the input of a model."""
