"""UD trees from a model that has learned them: the derivation and the networks vote.

Where the user has corrected a category or drawn a bracket, the derivation's vote decides.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.sparse import offsets
from ccgctx.chart.batch import Batch
from ccgctx.text.analysis import Analysis
from ccgctx.text.ud_tree import UDTree
from ccgctx.text.vocabulary import Text
from ccgctx.ud.from_ccg import by_rules
from ccgctx.words.ud._eisner import best_heads
from ccgctx.words.ud.inputs import normalised, text_heads
from ccgctx.words.ud.model import TAGS, UDModel

_FUNCTION_RELATIONS = ("case", "mark", "cc", "cop")


def with_ud_trees(
    model: UDModel, ranked: Sequence[Sequence[Analysis]], batch: Batch
) -> list[list[Analysis]]:
    """`ranked` has some analyses for each sentence of the batch."""
    analyses = [analysis for own in ranked for analysis in own]
    if len(analyses) > len(ranked):
        batch = batch.take(np.repeat(np.arange(len(ranked)), [len(own) for own in ranked]))
    trees = iter(ud_trees(model, analyses, batch.text, batch.vectors))
    return [[replace(analysis, ud=next(trees)) for analysis in own] for own in ranked]


def ud_trees(
    model: UDModel, analyses: Sequence[Analysis], text: Text, vectors: NDArray[np.int8]
) -> list[UDTree]:
    """`text` and `vectors` are those of the analyses' sentences."""
    ruled, votes = [by_rules(analysis) for analysis in analyses], model.votes
    own = np.arange(len(text.token_word))
    first = np.repeat(text.token_start[:-1], text.lengths)
    ruled_heads = text_heads(ruled, text)
    ruled_relations = [name for tree in ruled for name in tree.relations]
    corrected, bound = _corrected(analyses, text, ruled_heads, ruled_relations)
    say = np.where(corrected, votes.correction, 1).astype(np.float32)[:, None]

    supertags = [tag for analysis in analyses for tag in analysis.derivation.supertags()]
    tag_scores = model.tag_scores(text, vectors) + say * votes.tag * model.tag_votes(supertags)
    tags = np.exp(normalised(tag_scores))
    tokens = model.reader.tokens(text, tags, vectors)

    arcs = model.arc_scores(text, tokens)
    row_start = offsets(np.repeat(text.lengths, text.lengths))[:-1]
    arcs[row_start + ruled_heads - first] += votes.arc * np.where(bound, votes.correction, 1)
    _keep_brackets(arcs, analyses, ruled, votes.arc * votes.correction)
    heads = best_heads(arcs, text.token_start) + first

    # The rules' relation says nothing of another arc.
    say[heads != ruled_heads] = 0
    relations = model.relation_scores(model.reader.arcs(tokens, tags, heads))
    relations += say * votes.relation * model.relation_votes(ruled_relations)
    relations[:, model.relations.index("root")] = np.where(heads == own, np.inf, -np.inf)
    columns = (
        np.where(heads == own, 0, heads - first + 1).tolist(),
        [model.relations[number] for number in relations.argmax(axis=1).tolist()],
        [TAGS[number] for number in tags.argmax(axis=1).tolist()],
    )
    return [
        UDTree(*(column[start:end] for column in columns))
        for start, end in pairwise(text.token_start.tolist())
    ]


def _corrected(
    analyses: Sequence[Analysis], text: Text, heads: NDArray[np.int64], relations: Sequence[str]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The tokens whose category the user gave, and those whose head that category speaks of."""
    corrected = np.zeros(len(heads), dtype=np.bool_)
    for analysis, start in zip(analyses, text.token_start.tolist(), strict=False):
        for word, _ in analysis.sentence.corrections:
            corrected[start + word] = True
    # A preposition's category says where its phrase goes, and in UD the noun heads the phrase.
    speakers = corrected.copy()
    for token in np.flatnonzero(corrected).tolist():
        speakers[heads[token]] |= relations[token] in _FUNCTION_RELATIONS
    return corrected, speakers | speakers[heads]


def _keep_brackets(
    arcs: NDArray[np.float32], analyses: Sequence[Analysis], ruled: Sequence[UDTree], worth: float
) -> None:
    """Only the derivation's arcs may cross a bracket's edge."""
    place = 0
    for analysis, tree in zip(analyses, ruled, strict=True):
        length = len(tree.heads)
        if analysis.sentence.spans:
            words, crosses = np.arange(length), np.zeros((length, length), dtype=np.bool_)
            for start, end in analysis.sentence.spans:
                inside = (start <= words) & (words < end)
                crosses |= (inside[:, None] != inside) | np.diag(inside)
            crosses[words, [head - 1 if head else word for word, head in enumerate(tree.heads)]] = 0
            arcs[place : place + length**2] -= worth * crosses.ravel()
        place += length**2
