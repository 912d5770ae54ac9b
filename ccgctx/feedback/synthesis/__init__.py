"""Training rows that are made up from the known ones."""
