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
from ccgctx.words.ud.model import TAGS, UDModel, Votes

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

    supertags = [tag for analysis in analyses for tag in analysis.derivation.supertags()]
    ruled_tags = _numbers([tag for tree in ruled for tag in tree.upos], TAGS)
    tag_votes = _votes(votes, votes.tag, model.tag_votes(supertags), ruled_tags, corrected)
    tags = np.exp(normalised(model.tag_scores(text, vectors) + tag_votes))
    tokens = model.reader.tokens(text, tags, vectors)

    arcs = model.arc_scores(text, tokens)
    row_start = offsets(np.repeat(text.lengths, text.lengths))[:-1]
    arcs[row_start + ruled_heads - first] += votes.arc + votes.rules + votes.correction * bound
    _keep_brackets(arcs, analyses, ruled, votes.correction)
    heads = best_heads(arcs, text.token_start) + first

    relations = model.relation_scores(model.reader.arcs(tokens, tags, heads))
    clues, named = model.relation_votes(ruled_relations), _numbers(ruled_relations, model.relations)
    is_ruled = heads == ruled_heads  # the rules' relation says nothing of another arc
    relations[is_ruled] += _votes(votes, votes.relation, clues, named, corrected)[is_ruled]
    best_tags = tags.argmax(axis=1)
    is_mark = best_tags == TAGS.index("PUNCT")  # in UD, the tag and the relation go together
    is_root = heads == own
    for name, is_due in (("punct", is_mark & ~is_root), ("root", is_root)):
        relations[:, model.relations.index(name)] = np.where(is_due, np.inf, -np.inf)
    columns = (
        np.where(is_root, 0, heads - first + 1).tolist(),
        [model.relations[number] for number in relations.argmax(axis=1).tolist()],
        [TAGS[number] for number in best_tags.tolist()],
    )
    return [
        UDTree(*(column[start:end] for column in columns))
        for start, end in pairwise(text.token_start.tolist())
    ]


def _numbers(values: Sequence[str], names: Sequence[str]) -> NDArray[np.intp]:
    number = {name: index for index, name in enumerate(names)}
    return np.array([number.get(value, -1) for value in values], dtype=np.intp)


def _votes(
    votes: Votes,
    weight: float,
    evidence: NDArray[np.float32],
    ruled: NDArray[np.intp],
    corrected: NDArray[np.bool_],
) -> NDArray[np.float32]:
    """Shape (tokens, classes), as `evidence`: what the gold trees say, given the derivation.

    A corrected word is kept to the rules' own class, and to those that the gold trees most favour.
    """
    is_ruled = ruled[:, None] == np.arange(evidence.shape[1])
    total = weight * evidence + np.float32(votes.rules) * is_ruled
    given = evidence[corrected]
    is_allowed = is_ruled[corrected] | (2 * given > given.max(axis=1, keepdims=True).clip(0))
    total[corrected] -= np.float32(votes.correction) * ~is_allowed
    return np.asarray(total, dtype=np.float32)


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
