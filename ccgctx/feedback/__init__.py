"""Learn a semantic parser from corrections in natural language (Labutov, Yang and Mitchell, 2018).

The names that need torch are imported on first use, so the others work without it.
"""

import importlib
from typing import TYPE_CHECKING

from ccgctx._util.errors import CcgctxError
from ccgctx.feedback.data import (
    Example,
    Mention,
    append_to_log,
    copy_example,
    read_examples,
    read_log,
    read_utterances,
    write_examples,
)
from ccgctx.feedback.experiment.simulator import simulate_feedback
from ccgctx.feedback.inference import Inference, Parser, Scored, infer_parses
from ccgctx.feedback.settings import PRESETS, SYSTEMS, Design, Settings
from ccgctx.feedback.tokens import render, tokenize
from ccgctx.feedback.verdicts import Verdicts

if TYPE_CHECKING:
    from ccgctx.feedback.attention import plot_attention
    from ccgctx.feedback.conversation import chat
    from ccgctx.feedback.experiment.runs import run_experiment
    from ccgctx.feedback.model import Answer, Model, evaluate
    from ccgctx.feedback.training import Training, learn_from_log, train

_NEED_TORCH = {
    "plot_attention": "attention",
    "chat": "conversation",
    "run_experiment": "experiment.runs",
    "Answer": "model",
    "Model": "model",
    "evaluate": "model",
    "Training": "training",
    "learn_from_log": "training",
    "train": "training",
}

__all__ = [
    "PRESETS",
    "SYSTEMS",
    "Answer",
    "Design",
    "Example",
    "Inference",
    "Mention",
    "Model",
    "Parser",
    "Scored",
    "Settings",
    "Training",
    "Verdicts",
    "append_to_log",
    "chat",
    "copy_example",
    "evaluate",
    "infer_parses",
    "learn_from_log",
    "plot_attention",
    "read_examples",
    "read_log",
    "read_utterances",
    "render",
    "run_experiment",
    "simulate_feedback",
    "tokenize",
    "train",
    "write_examples",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _NEED_TORCH:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            importlib.import_module("torch")
        except ImportError as error:
            raise CcgctxError(
                "the feedback parser needs torch: pip install 'ccgctx[feedback]'"
            ) from error
        return getattr(importlib.import_module(f"{__name__}.{_NEED_TORCH[name]}"), name)
