"""Priors, parameters, the context model and the sweep loop."""
