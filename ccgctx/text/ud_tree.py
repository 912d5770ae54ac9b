"""A sentence's analysis in the terms of Universal Dependencies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ccgctx.grammar.category import Category

UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
Hints = Mapping[tuple[str, Category], str]
"""The likely UPOS tag of some words, in lower case, with some supertags."""


class UDTree(NamedTuple):
    """Three columns of CoNLL-U, each with a value for every word."""

    heads: Sequence[int]
    """Counting words from 1; the root has 0."""
    relations: Sequence[str]
    upos: Sequence[str]
