"""Word models: how much each supertag weighs for each token."""
