"""What a picture needs of a derivation. `Derivation` draws itself, so it cannot be named here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from ccgctx.grammar.category import Category
from ccgctx.grammar.combinators import Rule


class Tree(Protocol):
    @property
    def category(self) -> Category: ...

    @property
    def children(self) -> Sequence[Tree]: ...

    @property
    def word(self) -> str: ...

    @property
    def built_by(self) -> Rule: ...

    def nodes(self) -> Iterator[Tree]: ...

    def columns(self) -> tuple[list[str], list[Category], list[int]]: ...
