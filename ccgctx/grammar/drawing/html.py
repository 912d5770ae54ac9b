"""A derivation and its heads drawn in HTML and SVG, without scripts."""

from collections.abc import Sequence
from html import escape

from ccgctx.grammar.drawing.text import display_width, visible
from ccgctx.grammar.drawing.tree import Tree

# Every rule is scoped, since a notebook shows this among other people's HTML.
STYLE = """<style>
.ccg { margin: 1.5em 0; font: 15px system-ui, sans-serif; }
.ccg h2 { margin: 0; font-size: 13px; font-weight: 600; opacity: .75; }
.ccg.fallback h2 { color: #c2410c; opacity: 1; }
.ccg p { margin: .2em 0 .6em; font-size: 17px; }
.ccg .scroll { overflow-x: auto; padding-bottom: .6em; }
.ccg .proof { display: inline-grid; gap: 2px 14px; text-align: center; white-space: nowrap; }
.ccg .proof b { font-weight: 600; }
.ccg .proof div { position: relative; padding: 3px 18px; border-top: 1px solid; font-size: 13px; }
.ccg .proof span { position: sticky; left: 8px; right: 8px; }
.ccg .proof div:hover { background: #8882; }
.ccg .proof i { position: absolute; right: 0; top: 0; font: 11px monospace; opacity: .75; }
.ccg svg { display: block; max-width: none; font: 14px monospace; fill: currentColor; }
.ccg text { text-anchor: middle; }
.ccg path { fill: none; stroke: #3b82f6; stroke-width: 1.3; }
@media print { .ccg { break-inside: avoid; } }
</style>"""

_CHARACTER_PIXELS = 8.5
_WORD_GAP_PIXELS = 22
_LEVEL_PIXELS = 13


def draw_section(derivation: Tree, title: str = "", is_fallback: bool = False) -> str:
    words, _, heads = derivation.columns()
    words = [visible(word) for word in words]
    return (
        f'<section class="ccg{" fallback" * is_fallback}">'
        f"{f'<h2>{escape(title)}</h2>' if title else ''}"
        f'<p dir="auto">{escape(" ".join(words))}</p>\n'
        f'<div class="scroll">{_proof(derivation, words)}</div>\n'
        f'<div class="scroll">{_arcs(words, heads)}</div></section>\n'
    )


def _proof(derivation: Tree, words: Sequence[str]) -> str:
    """A flat grid: browsers cut off deeply nested elements."""
    cells = [
        f'<b style="grid-area:1/{column}">{escape(word)}</b>'
        for column, word in enumerate(words, 1)
    ]
    end = 1
    spans: list[tuple[int, int]] = []  # the first column and the row of each finished subtree
    for node in derivation.nodes():
        if node.children:
            below = spans[-len(node.children) :]
            spans[-len(node.children) :] = [(below[0][0], 1 + max(row for _, row in below))]
        else:
            spans.append((end, 2))
            end += 1
        start, row = spans[-1]
        rule = f"<i>{escape(node.built_by.symbol)}</i>" if node.children else ""
        cells.append(
            f'<div style="grid-area:{row}/{start}/auto/{end}">'
            f"<span>{escape(node.category.text)}</span>{rule}</div>"
        )
    return f'<div class="proof">{"".join(cells)}</div>'


def _arcs(words: Sequence[str], heads: Sequence[int]) -> str:
    centres, width = [], 0
    for word in words:
        pixels = round(display_width(word) * _CHARACTER_PIXELS) + _WORD_GAP_PIXELS
        centres.append(width + pixels // 2)
        width += pixels
    levels = _arc_levels(heads)
    base = (max(levels) + 1) * _LEVEL_PIXELS + 4
    shapes = []
    for word, centre, head, level in zip(words, centres, heads, levels, strict=True):
        if head:
            side = 1 if centre > centres[head - 1] else -1
            top = base - level * _LEVEL_PIXELS
            path = (
                f"M{centres[head - 1] + 6 * side} {base}V{top + 6}q0 -6 {6 * side} -6"
                f"H{centre - 6 * side}q{6 * side} 0 {6 * side} 6V{base}"
            )
        else:
            path = f"M{centre} 2V{base}"
        shapes.append(
            f'<path d="{path}m-3 -5l3 5l3 -5"/>'
            f'<text x="{centre}" y="{base + 17}">{escape(word)}</text>'
        )
    return (
        f'<svg width="{width}" height="{base + 24}" role="img" aria-label="Dependency arcs">'
        f"{''.join(shapes)}</svg>"
    )


def _arc_levels(heads: Sequence[int]) -> list[int]:
    """How high the arc to each word must be to clear the arcs under it, none of which cross."""
    levels = [0] * len(heads)
    arcs = [(max(word, head), -min(word, head), word) for word, head in enumerate(heads, 1) if head]
    outermost: list[tuple[int, int]] = []  # the left end and the level of arcs not yet covered
    for _, minus_left, word in sorted(arcs):
        level = 1
        while outermost and outermost[-1][0] >= -minus_left:
            level = max(level, outermost.pop()[1] + 1)
        outermost.append((-minus_left, level))
        levels[word - 1] = level
    return levels
