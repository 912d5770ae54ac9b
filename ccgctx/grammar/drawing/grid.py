"""Where each step stands when a derivation is drawn under its words."""

from typing import NamedTuple

from ccgctx.grammar.drawing.tree import Tree


class Cell(NamedTuple):
    node: Tree
    row: int
    """0 for a word's own category."""
    start: int
    end: int
    """The words above it, from 0 and without the end."""


def cells(derivation: Tree) -> list[Cell]:
    """Children before their parent, left to right."""
    placed: list[Cell] = []
    finished: list[Cell] = []
    for node in derivation.nodes():
        end = finished[-1].end if finished else 0
        if node.children:
            below = finished[-len(node.children) :]
            del finished[-len(node.children) :]
            cell = Cell(node, 1 + max(child.row for child in below), below[0].start, end)
        else:
            cell = Cell(node, 0, end, end + 1)
        finished.append(cell)
        placed.append(cell)
    return placed
