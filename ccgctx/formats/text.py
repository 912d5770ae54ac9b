"""Derivations drawn in plain text, each under its caption."""

from ccgctx.grammar.drawing.text import draw_text
from ccgctx.text.analysis import Analysis


def format_text(analysis: Analysis) -> str:
    return f"{analysis.caption}\n{draw_text(analysis.derivation, analysis.marked_words())}\n\n"
