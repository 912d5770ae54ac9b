"""A LaTeX document with each derivation as a table, laid out as in a CCG paper."""

import re
import unicodedata
from collections.abc import Sequence

from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.drawing.grid import Cell, cells
from ccgctx.grammar.drawing.text import display_width, visible
from ccgctx.text.analysis import Analysis

OPENING = r"""\documentclass{article}
\usepackage[a4paper,landscape,margin=15mm]{geometry}
\usepackage{graphicx,iftex}
\ifpdftex
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
  % pdfLaTeX has only Latin letters. Other scripts need XeLaTeX and a \setmainfont below.
  \newcommand\ccgchar[2]{\ifcsname u8:\detokenize{#1}\endcsname #1\else{\tiny[U+#2]}\fi}
\else
  \usepackage{fontspec}
  \newcommand\ccgchar[2]{#1}
\fi
% \ccgrule{words}{rule} draws a step's line, and \ccgcat{words}{category} its result.
\newcommand\ccgrule[2]{\multicolumn{#1}{c}{\leaders\hrule height 2.9pt depth -2.5pt\hfill
  \kern1pt{\scriptsize #2}}}
\newcommand\ccgcat[2]{\multicolumn{#1}{c}{\textsf{#2}}}
% A derivation is scaled down if it is larger than the page.
\newsavebox\ccgbox
\newenvironment{derivation}[1]
  {\begin{lrbox}\ccgbox\tabcolsep=3pt\renewcommand\arraystretch{0.7}\begin{tabular}[b]{*{#1}c}}
  {\end{tabular}\end{lrbox}%
   \ifdim\wd\ccgbox>\linewidth \sbox\ccgbox{\resizebox\linewidth!{\usebox\ccgbox}}\fi
   \ifdim\ht\ccgbox>.9\textheight \sbox\ccgbox{\resizebox!{.9\textheight}{\usebox\ccgbox}}\fi
   \noindent\usebox\ccgbox\par}
\newcommand\ccgcaption[1]{\par\bigskip\filbreak\noindent{\small\itshape #1}\par\nobreak\medskip}
\begin{document}
\null
"""
CLOSING = "\\end{document}\n"

# Past these, a table would be unreadably small or more than TeX can hold.
_MOST_WORDS = 60
_MOST_CHARACTERS = 1_000
_MOST_ROWS = 150

_ESCAPES = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    # In braces, these form no ligature and start no optional argument.
    **{mark: f"{{{mark}}}" for mark in "[]*,!?"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
}


def escape(text: str, gap: str = "") -> str:
    """`text` as LaTeX that prints it, whatever it holds, with `gap` between its characters."""
    escaped = gap.join(
        _ESCAPES.get(letter, letter)
        if letter.isascii()
        else rf"\ccgchar{{{letter if letter.isprintable() else ' '}}}{{{ord(letter):04X}}}"
        for letter in visible(unicodedata.normalize("NFC", text))
    )
    return re.sub("-(?=-)", "-{}", escaped)


def format_latex(analysis: Analysis) -> str:
    derivation = analysis.marked()
    words, steps = derivation.words(), cells(derivation)
    rows: list[list[Cell]] = [[] for _ in range(steps[-1].row + 1)]
    for step in steps:
        rows[step.row].append(step)
    # A wide category stretches the words above it.
    width = sum(
        max(map(_printed_width, (word, tag.node.category.text)))
        for word, tag in zip(words, rows[0], strict=True)
    )
    width += max(len(step.node.category.text) for step in steps)
    fits = len(words) <= _MOST_WORDS and width <= _MOST_CHARACTERS and len(rows) <= _MOST_ROWS
    body = _table(words, rows) if fits else _outline(derivation)
    return f"\n\\ccgcaption{{{_breakable(analysis.caption)}}}\n{body}"


def _printed_width(text: str) -> int:
    """At most, counting a character that pdfLaTeX lacks as its printed code."""
    return display_width(text) + 4 * sum(ord(letter) > 0x17F for letter in text)


def _table(words: Sequence[str], rows: list[list[Cell]]) -> str:
    lines = [" & ".join(map(escape, words))]
    for row in rows:
        lines.append(_row(row, "ccgrule", [cell.node.built_by.symbol for cell in row]))
        lines.append(_row(row, "ccgcat", [cell.node.category.text for cell in row]))
    body = " \\\\\n".join(lines)
    return f"\\begin{{derivation}}{{{len(words)}}}\n{body}\n\\end{{derivation}}\n"


def _row(row: list[Cell], command: str, texts: list[str]) -> str:
    parts: list[str] = []
    end = 0
    for cell, text in zip(row, texts, strict=True):
        parts += [""] * (cell.start - end)
        parts.append(rf"\{command}{{{cell.end - cell.start}}}{{{escape(text)}}}")
        end = cell.end
    return " & ".join(parts)


def _outline(derivation: Derivation) -> str:
    """One node a line, indented by its depth."""
    lines = []
    pending = [(derivation, 0)]
    while pending:
        node, depth = pending.pop()
        label = escape(node.built_by.symbol) if node.children else _breakable(node.word)
        category = _breakable(node.category.text)
        indent = min(depth, 100) * 5
        lines.append(rf"\noindent\hspace*{{{indent}pt}}\textsf{{{category}}}\quad {label}\par")
        pending += [(child, depth + 1) for child in reversed(node.children)]
    return "\n".join(lines) + "\n"


def _breakable(text: str) -> str:
    """Long text may break anywhere, on the page and in the file."""
    return escape(text, "\\allowbreak%\n" if len(text) > 100 else "")
