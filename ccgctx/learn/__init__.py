"""Priors, parameters, the context model and the sweep loop."""

from ccgctx.learn.training import train

__all__ = ["train"]
