"""Plumbing that knows nothing of grammar: files, archives, sparse rows, threads and errors."""
