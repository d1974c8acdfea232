"""Looking into programs and stored models without training them."""
