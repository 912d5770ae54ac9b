"""A trained model, its training report, and the file that keeps them."""
