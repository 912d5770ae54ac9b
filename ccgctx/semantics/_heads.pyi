from collections.abc import Sequence

from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.semantics.coindexation import Indices

def fill_slots(
    derivation: Derivation, indices: Sequence[Indices | None] | None, is_written: bool
) -> list[tuple[int, Category, int, int, bool]] | None: ...
