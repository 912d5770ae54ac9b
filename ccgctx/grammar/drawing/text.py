"""Derivations drawn in plain text: as in a CCG paper where that fits, otherwise as an outline."""

import unicodedata
from functools import lru_cache

from ccgctx.grammar.drawing.tree import Tree

MAX_COLUMNS = 100
_GAP = 2


@lru_cache(maxsize=65_536)
def display_width(text: str) -> int:
    """Columns on a terminal, where Chinese takes two and a combining accent none."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def visible(text: str) -> str:
    """`text` with control characters spelled out, so that a terminal does not obey them."""
    if text.isprintable():
        return text
    return "".join(
        repr(character)[1:-1] if unicodedata.category(character) == "Cc" else character
        for character in text
    )


def draw_text(derivation: Tree) -> str:
    return _proof(derivation) or _outline(derivation)


def _proof(derivation: Tree) -> str | None:
    """Words above, each step under its own line; `None` if that is too wide."""
    words: list[tuple[str, int]] = []
    edges = [0]  # where each word's column starts, and the next one would
    # Each node's row, first column, the column after its last, its category and its rule.
    steps: list[tuple[int, int, int, str, str]] = []
    starts: list[int] = []
    rows: list[int] = []
    for node in derivation.nodes():
        text = node.category.text
        if node.children:
            if len(node.children) == 2:
                starts.pop()
                right_row = rows.pop()
                if right_row > rows[-1]:
                    rows[-1] = right_row
            rows[-1] += 1
            symbol = node.built_by.symbol
            # A category wider than its words stretches the last one, which ends no other span yet.
            needed = edges[starts[-1]] + max(len(text), len(symbol) + 1) + _GAP
            if needed > edges[-1]:
                edges[-1] = needed
            steps.append((rows[-1], starts[-1], len(words), text, symbol))
        else:
            word = visible(node.word)
            width = display_width(word)
            starts.append(len(words))
            rows.append(0)
            steps.append((0, len(words), len(words) + 1, text, ""))
            words.append((word, width))
            edges.append(edges[-1] + max(width, len(text)) + _GAP)
        if edges[-1] > MAX_COLUMNS + _GAP:
            return None
    top = "".join(
        [
            word.center(edges[index + 1] - edges[index] - _GAP - width + len(word)) + " " * _GAP
            for index, (word, width) in enumerate(words)
        ]
    )
    lines = [""] * (2 * rows[0] + 2)
    for row, start, end, text, symbol in steps:
        left = edges[start]
        width = edges[end] - left - _GAP
        lines[2 * row] = lines[2 * row].ljust(left) + symbol.rjust(width, "-")
        lines[2 * row + 1] = lines[2 * row + 1].ljust(left + (width - len(text)) // 2) + text
    return "\n".join([top.rstrip(), *lines])


def _outline(derivation: Tree) -> str:
    lines = []
    pending = [(derivation, "")]
    while pending:
        node, indent = pending.pop()
        if node.children:
            lines.append(f"{indent}{node.category.text}  {node.built_by.symbol}")
            indent += "| "
            for child in node.children[::-1]:
                pending.append((child, indent))
        else:
            lines.append(f"{indent}{node.category.text}  {visible(node.word)}")
    return "\n".join(lines)
