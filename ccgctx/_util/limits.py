"""Sizes past which input is refused. Each lies well above what real corpora hold."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ccgctx._util.errors import InputError, warn

Item = TypeVar("Item")

MAX_SENTENCE_TOKENS = 250
MAX_CATEGORY_DEPTH = 64
MAX_CATEGORY_CHARACTERS = 50_000
MAX_DERIVATION_DEPTH = 1_000
MAX_DICTIONARY_ENTRIES = 1_000_000
MAX_DICTIONARY_CATEGORIES = 5_000
MAX_LINE_CHARACTERS = 5_000_000
MAX_MODEL_BYTES = 4 * 2**30  # unpacked
MAX_NBEST = 1_000
MAX_WARNINGS = 20  # of one kind; the input is still read


def short_enough(sentences: Iterable[Item], length: Callable[[Any], int] = len) -> Iterator[Item]:
    """The sentences that can be parsed, with a warning at the end about those that are too long."""
    kept = left_out = 0
    for sentence in filter(length, sentences):
        if length(sentence) > MAX_SENTENCE_TOKENS:
            left_out += 1
        else:
            kept += 1
            yield sentence
    reason = f"over {MAX_SENTENCE_TOKENS} tokens; the text should have one sentence a line"
    if left_out and not kept:
        raise InputError(f"every sentence is {reason}")
    if left_out:
        warn(f"Left out {left_out:,} of {left_out + kept:,} raw sentences: {reason}")


MAX_TERM_CHARACTERS = 10_000
MAX_REDUCTION_STEPS = 100_000
MAX_REDUCTION_DEPTH = 10_000
MAX_PROOF_CLAUSES = 200
