from collections.abc import Sequence
from typing import Any, TypeVar

from ccgctx.grammar.category import Category

_Node = TypeVar("_Node")

def nodes(derivation: _Node) -> list[_Node]: ...
def leaves(derivation: _Node) -> list[_Node]: ...
def columns(derivation: Any) -> tuple[list[str], list[Category], list[int]]: ...
def has_harmonic_composition(derivation: Any) -> bool: ...
def build(
    node_type: type[_Node],
    shapes: list[tuple[Category, int]],
    productions: Sequence[int],
    words: Sequence[str],
) -> _Node: ...
