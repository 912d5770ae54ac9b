"""Grids of runs, with their tables and plots."""
