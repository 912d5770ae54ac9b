from collections.abc import Sequence

from ccgctx.grammar.derivation import Derivation
from ccgctx.ud._word import Word

def read_arcs(derivation: Derivation, given: Sequence[str], is_labelled: bool) -> list[Word]: ...
