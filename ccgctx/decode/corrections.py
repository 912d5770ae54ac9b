"""Keeping words to the categories that the user gave them, and saying where that fails."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ccgctx._util.errors import warn
from ccgctx._util.sparse import Rows
from ccgctx.chart.batch import Batch
from ccgctx.grammar.category import Category, unifies
from ccgctx.text.analysis import Analysis
from ccgctx.text.bracketed import UNMET
from ccgctx.text.sentence import Sentence


def corrected(batch: Batch, sentences: Sequence[Sentence], tags: Sequence[Category]) -> Batch:
    r"""A category that is no supertag allows those that unify with it, as `S\NP` does `S[b]\NP`.

    If there are none, the word is left as it was.
    """
    if not any(sentence.corrections for sentence in sentences):
        return batch
    number = {tag: index for index, tag in enumerate(tags)}
    allowed: dict[int, list[int]] = {}
    for start, sentence in zip(batch.text.token_start.tolist(), sentences, strict=False):
        for place, category in sentence.corrections:
            if category in number:
                allowed[start + place] = [number[category]]
            elif like := [number[tag] for tag in tags if unifies(tag, category)]:
                allowed[start + place] = like
            else:
                reason = (
                    f"'{sentence.words[place]}' cannot be {category}, a category that no word of "
                    "the model has; train again with this line in the text"
                )
                warn(reason, sentence.path, sentence.line)
    tokens = np.array(list(allowed), dtype=np.intp)
    weights = batch.words.by_token().take(tokens).dense(len(tags))
    kept = np.zeros(weights.shape, dtype=np.bool_)
    for row, columns in enumerate(allowed.values()):
        kept[row, columns] = True
    # Among several, the word model still chooses.
    rows = Rows.of_dense(weights + np.float32(1e-6), kept).normalised()
    is_corrected = batch.is_corrected.copy()
    is_corrected[tokens] = True
    return replace(batch, words=batch.words.replaced(tokens, rows), corrected=is_corrected)


def report_unmet(analysis: Analysis) -> None:
    """A fallback keeps to the brackets and categories too, but breaks the rules to do so."""
    sentence = analysis.sentence
    if sentence.is_constrained and analysis.fallback in ("deletion", "fragments"):
        warn(f"{UNMET}, so the parse is a fallback", sentence.path, sentence.line)
