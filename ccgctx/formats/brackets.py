"""Bracketed trees, one a line, that `nltk.Tree.fromstring` reads."""

from functools import lru_cache

from ccgctx.formats.header import format_header
from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.text.analysis import Analysis


@lru_cache(maxsize=65_536)
def _opening(category: Category) -> str:
    return " (" + category.text.replace("(", "<").replace(")", ">")


def _escape(text: str) -> str:
    text = without_spaces(text).replace("(", "-LRB-").replace(")", "-RRB-")
    # NLTK would take a final backslash as escaping the closing bracket.
    return f"{text} " if text.endswith("\\") else text


def format_brackets(analysis: Analysis) -> str:
    """The header is the label of an outer node, so that every line is a tree."""
    parts = ["(", _escape(format_header(analysis).replace(" ", ";"))]
    pending: list[Derivation | None] = [analysis.derivation]
    while pending:
        node = pending.pop()
        if node is None:
            parts.append(")")
        elif node.children:
            parts.append(_opening(node.category))
            pending.append(None)
            pending += node.children[::-1]
        else:
            word = node.word if node.word.isalnum() else _escape(node.word)
            parts.append(f"{_opening(node.category)} {word})")
    return "".join(parts) + ")\n"
