# cython: boundscheck=True, wraparound=True
"""Derivations drawn in plain text: as in a CCG paper where that fits, otherwise as an outline.

This is what `parse` writes unless told otherwise. Uncompiled, it took as long as the chart.
"""

import unicodedata

from ccgctx.grammar._derivation import nodes
from ccgctx.grammar.heads import explain, explain_unary

cdef enum:
    GAP = 2
    WIDEST = 100

MAX_COLUMNS = WIDEST


cpdef Py_ssize_t display_width(text) except -1:
    """Columns on a terminal, where Chinese takes two and a combining accent none."""
    if text.isascii():
        return len(text)
    return sum([
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    ])


cpdef visible(text):
    """`text` with control characters spelled out, so that a terminal does not obey them."""
    if text.isprintable():
        return text
    return "".join([
        repr(character)[1:-1] if unicodedata.category(character) == "Cc" else character
        for character in text
    ])


def draw_text(derivation, words):
    """`words` are shown at the leaves."""
    cdef list shown = [visible(word) for word in words]
    return _proof(derivation, shown) or _outline(derivation, shown)


cdef str _symbol(category, children):
    if len(children) == 1:
        return explain_unary(category, children[0].category).symbol
    return explain(category, children[0].category, children[1].category)[0].symbol


cdef _proof(derivation, list words):
    """Words above, each step under its own line; `None` if that is too wide."""
    cdef Py_ssize_t edges[WIDEST]  # where each word's column starts, and the next one would
    cdef Py_ssize_t row, start, end = 0, left, width
    cdef list steps = []  # each node's row, first word, the word after its last, category and rule
    cdef list subtrees = []  # the row and first word of each that has no parent yet
    cdef str text, symbol
    if len(words) >= WIDEST // GAP:
        return None
    edges[0] = 0
    for node in nodes(derivation):
        category, children = node.category, node.children
        text = category.text
        if children:
            row, start = subtrees.pop()
            if len(children) == 2:
                left, start = subtrees.pop()
                row = max(row, left)
            row, symbol = row + 1, _symbol(category, children)
            # A category wider than its words stretches the last one, which ends no other span yet.
            edges[end] = max(edges[end], edges[start] + max(len(text), len(symbol) + 1) + GAP)
        else:
            row, start, end, symbol = 0, end, end + 1, ""
            width = max(display_width(words[start]), len(text))
            edges[end] = edges[start] + width + GAP
        if edges[end] > WIDEST + GAP:
            return None
        subtrees.append((row, start))
        steps.append((row, start, end, text, symbol))
    cdef list top = [], lines = [""] * (2 * subtrees[0][0] + 2)
    for start, word in enumerate(words):
        width = edges[start + 1] - edges[start] - GAP
        top.append(word.center(width - display_width(word) + len(word)))
    for row, start, end, text, symbol in steps:
        left, width = edges[start], edges[end] - edges[start] - GAP
        lines[2 * row] = lines[2 * row].ljust(left) + symbol.rjust(width, "-")
        lines[2 * row + 1] = lines[2 * row + 1].ljust(left + (width - len(text)) // 2) + text
    return "\n".join([(" " * GAP).join(top).rstrip(), *lines])


cdef str _outline(derivation, list words):
    cdef list lines = [], pending = [(derivation, "")]
    cdef str indent
    remaining = iter(words)
    while pending:
        node, indent = pending.pop()
        category, children = node.category, node.children
        label = _symbol(category, children) if children else next(remaining)
        lines.append(f"{indent}{category.text}  {label}")
        if children:
            indent += "| "
            for child in children[::-1]:
                pending.append((child, indent))
    return "\n".join(lines)
