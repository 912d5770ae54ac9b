"""A derivation and its dependencies drawn in HTML and SVG, without scripts."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from ccgctx.grammar.drawing.grid import cells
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
.ccg path.slot { stroke: #059669; }
.ccg path.far { stroke: #d97706; stroke-dasharray: 4 2; }
.ccg tspan { font-size: 10px; paint-order: stroke; stroke: Canvas; stroke-width: 4px; }
@media print { .ccg { break-inside: avoid; } }
</style>"""

_CHARACTER_PIXELS = 8.5
_WORD_GAP_PIXELS = 22
_LEVEL_PIXELS = 13


class Link(NamedTuple):
    """A predicate-argument dependency. Words count from 1."""

    functor: int
    argument: int
    slot: int
    is_long_range: bool


def draw_section(
    derivation: Tree, title: str = "", is_fallback: bool = False, links: Sequence[Link] = ()
) -> str:
    words, _, heads = derivation.columns()
    words = [visible(word) for word in words]
    return (
        f'<section class="ccg{" fallback" * is_fallback}">'
        f"{f'<h2>{escape(title)}</h2>' if title else ''}"
        f'<p dir="auto">{escape(" ".join(words))}</p>\n'
        f'<div class="scroll">{_proof(derivation, words)}</div>\n'
        f'<div class="scroll">{_arcs(words, heads, links)}</div></section>\n'
    )


def _proof(derivation: Tree, words: Sequence[str]) -> str:
    """A flat grid: browsers cut off deeply nested elements."""
    boxes = [
        f'<b style="grid-area:1/{column}">{escape(word)}</b>'
        for column, word in enumerate(words, 1)
    ]
    for node, row, start, end in cells(derivation):
        rule = f"<i>{escape(node.built_by.symbol)}</i>" if node.children else ""
        boxes.append(
            f'<div style="grid-area:{row + 2}/{start + 1}/auto/{end + 1}">'
            f"<span>{escape(node.category.text)}</span>{rule}</div>"
        )
    return f'<div class="proof">{"".join(boxes)}</div>'


def _arcs(words: Sequence[str], heads: Sequence[int], links: Sequence[Link]) -> str:
    """Heads above the words, and links below them."""
    centres, width = [0], 0
    for word in words:
        pixels = round(display_width(word) * _CHARACTER_PIXELS) + _WORD_GAP_PIXELS
        centres.append(width + pixels // 2)
        width += pixels
    levels = _levels([(head or word, word) for word, head in enumerate(heads, 1)])
    base = (max(levels) + 1) * _LEVEL_PIXELS + 4
    shapes = []
    for word, centre, head, level in zip(words, centres[1:], heads, levels, strict=True):
        path = _arc(centres[head], centre, base, -level) if head else f"M{centre} 2V{base}"
        shapes.append(
            f'<path d="{path}m-3 -5l3 5l3 -5"/>'
            f'<text x="{centre}" y="{base + 17}">{escape(word)}</text>'
        )
    base += 24
    levels = _levels([link[:2] for link in links])
    labels = []
    for link, level in zip(links, levels, strict=True):
        start, end = centres[link.functor], centres[link.argument]
        path = _arc(start, end, base, level)
        shapes.append(f'<path class="slot{" far" * link.is_long_range}" d="{path}m-3 5l3 -5l3 5"/>')
        x, y = start + (20 if end > start else -20), base + level * _LEVEL_PIXELS + 3
        labels.append(f'<tspan x="{x}" y="{y}">{link.slot}</tspan>')
    height = base + max(levels, default=0) * _LEVEL_PIXELS + 6
    return (
        f'<svg width="{width}" height="{height}" role="img" aria-label="Dependency arcs">'
        f"{''.join(shapes)}<text>{''.join(labels)}</text></svg>"
    )


def _arc(start: int, end: int, base: int, level: int) -> str:
    """A path with rounded corners; a negative level is above the base."""
    across, down = 6 if end > start else -6, 6 if level > 0 else -6
    return (
        f"M{start + across} {base}V{base + level * _LEVEL_PIXELS - down}q0 {down} {across} {down}"
        f"H{end - across}q{across} 0 {across} {-down}V{base}"
    )


def _levels(arcs: Sequence[tuple[int, int]]) -> list[int]:
    """How far from the words each arc must run to clear the shorter ones that it overlaps."""
    levels = [0] * len(arcs)
    taken = [0] * max(map(max, arcs), default=0)  # between each word and the next
    for index in sorted(range(len(arcs)), key=lambda index: abs(arcs[index][0] - arcs[index][1])):
        left, right = sorted(arcs[index])
        levels[index] = 1 + max(taken[left:right], default=-1)
        taken[left:right] = [levels[index]] * (right - left)
    return levels
