"""Learning UPOS tags, heads and relations from the gold trees that came from a UD treebank."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import prefixed
from ccgctx._util.sparse import Integers, Rows, locate
from ccgctx.learn.attachments import distance_classes
from ccgctx.learn.upos import guess_words, train_classifier
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import BLANK
from ccgctx.text.ud_tree import UPOS, UDTree
from ccgctx.text.vocabulary import Text
from ccgctx.ud.from_ccg import by_rules
from ccgctx.words.learned import _attachments
from ccgctx.words.learned._network import Layers
from ccgctx.words.learned.attachments import output_count
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.network import Inputs, Network, Recipe
from ccgctx.words.learned.spelling import Features, brief_spelling
from ccgctx.words.protocol import Map, TrainingSet
from ccgctx.words.ud.inputs import Reader, text_heads
from ccgctx.words.ud.model import TAGS, UDModel, Votes


class Plan(NamedTuple):
    tagger: Recipe
    tagger_epochs: int
    arcs: Recipe
    arc_epochs: int
    labeller: Recipe
    labeller_epochs: int
    votes: Votes


_SMALL = Recipe(members=1, units=64, rate=0.06, input_dropout=0.2, hidden_dropout=0.2)
_ARCS = Recipe(members=2, units=64, rate=0.015, input_dropout=0.3, hidden_dropout=0.3)
PLAIN = Plan(_SMALL, 10, _ARCS, 25, _SMALL, 20, Votes(0.5, 2.0, 0.3, 1000))
WITH_ENCODER = PLAIN._replace(votes=PLAIN.votes._replace(tag=0.2))
WINDOW = (-1, 0, 1)
MOST_STEPS = 600_000
"""A large treebank gets fewer epochs, so that no network learns from many more tokens than this."""


def learn_ud(data: TrainingSet, gold: Mapping[int, Analysis]) -> UDModel:
    """`gold` has the analyses of UD trees, by their sentences' places in `data.text`."""
    places, vocabulary = np.array(list(gold)), data.vocabulary
    text, vectors = data.text.take(places), data.vectors[locate(data.text.token_start, places)[1]]
    plan = WITH_ENCODER if vectors.shape[1] else PLAIN
    rng = np.random.default_rng([data.settings.seed, 0, 0, 1])
    ruled = [by_rules(Analysis(analysis.derivation)) for analysis in gold.values()]
    trees = list(map(_gold_tree, gold.values(), ruled))
    _, tags = _numbered([tree.upos for tree in trees], TAGS)
    names, relations = _numbered([tree.relations for tree in trees], ["dep"])
    heads, most_epochs = text_heads(trees, text), max(MOST_STEPS // len(tags), 2)

    words = guess_words(data, text.token_word, tags, rng)
    frequency = np.bincount(text.token_word).tolist()
    counted = {word: count for word, count in zip(text.words, frequency, strict=False) if count}
    spellings = Features.commonest(counted, brief_spelling, most=700, least_count=3)
    reader = Reader.of(spellings, CONSTANTS._replace(window=WINDOW))
    features, right_tags = reader.profiler.features, np.eye(len(TAGS), dtype=np.float32)[tags]
    tokens = reader.tokens(text, right_tags, vectors)

    def classifier(
        inputs: Inputs, classes: Integers, count: int, recipe: Recipe, epochs: int
    ) -> Network:
        examples = np.column_stack([np.arange(len(classes)), classes])
        epochs = min(epochs, most_epochs)
        return train_classifier(inputs, features, examples, count, recipe, epochs, rng, data.map)

    held_out, arcs = (
        reader.tokens(text, words.held_out, vectors),
        reader.arcs(tokens, right_tags, heads),
    )
    tagger = classifier(held_out, tags, len(TAGS), plan.tagger, plan.tagger_epochs)
    labeller = classifier(arcs, relations, len(names), plan.labeller, plan.labeller_epochs)
    epochs = min(plan.arc_epochs, most_epochs)
    scorer = _train_arcs(tokens, features, text, heads, plan.arcs, epochs, rng, data.map)

    ruled_names, ruled_relations = _numbered([tree.relations for tree in ruled])
    supertags = data.gold_supertags[locate(data.text.token_start, places)[1]]
    arrays = {
        "brief_spellings": spellings.names,
        "distance_class": distance_classes(),
        "tag_votes": _votes(supertags, len(vocabulary.tags), tags, len(TAGS)),
        "relation_votes": _votes(ruled_relations, len(ruled_names), relations, len(names)),
        "spellings": words.spellings.names,
        **prefixed("word_tags", vars(Rows.of_dense(words.tags, words.tags > 0.02))),
        **prefixed("guesser", vars(words.guesser)),
        **prefixed("tagger", vars(tagger)),
        **prefixed("arcs", vars(scorer)),
        **prefixed("labeller", vars(labeller)),
    }
    constants = {
        "relations": names,
        "ruled": ruled_names,
        "votes": plan.votes._asdict(),
        "profiles": reader.profiler.constants._asdict(),
    }
    return UDModel(vocabulary, vectors.shape[1], constants, arrays)


def _gold_tree(analysis: Analysis, ruled: UDTree) -> UDTree:
    """The rules stand in where a treebank has no tag or relation."""
    sentence = analysis.sentence
    assert sentence.heads is not None
    tags = zip(sentence.column("upos"), ruled.upos, strict=True)
    given = ["".join(relation.split()) for relation in sentence.column("relation")]
    relations = [
        "root"
        if not head
        else own
        if own not in (BLANK, "", "root")
        else guess.replace("root", "dep")
        for own, guess, head in zip(given, ruled.relations, sentence.heads, strict=True)
    ]
    return UDTree(sentence.heads, relations, [own if own in UPOS else tag for own, tag in tags])


def _numbered(
    columns: Sequence[Sequence[str]], always: Sequence[str] = ()
) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct values in order, and the number of each token's."""
    values = [value for column in columns for value in column]
    number = {name: index for index, name in enumerate(sorted({*values, *always}))}
    return list(number), np.array([number[value] for value in values])


def _train_arcs(
    tokens: Inputs,
    features: int,
    text: Text,
    heads: NDArray[np.int64],
    recipe: Recipe,
    epochs: int,
    rng: np.random.Generator,
    run: Map,
) -> Network:
    classes = distance_classes()
    within = (heads - np.repeat(text.token_start[:-1], text.lengths)).astype(np.int32)

    def teach(layers: Layers, _: int, rng: np.random.Generator) -> None:
        order = np.concatenate([rng.permutation(len(text.lengths)) for _ in range(epochs)])
        _attachments.learn_heads(layers, order, text.token_start, within, classes)

    bias = np.zeros(output_count(classes))
    return Network.trained(tokens, features, bias, recipe, teach, rng, run)


def _votes(clues: Integers, clue_count: int, classes: Integers, count: int) -> NDArray[np.float32]:
    """log P(class | clue) / P(class), with one more row, of zeros, for a clue never seen."""
    counts = np.zeros((clue_count + 1, count))
    np.add.at(counts, (clues, classes), 1)
    usual = (counts.sum(axis=0) + 0.01) / (len(classes) + 0.01 * count)
    given_clue = (counts + usual) / (counts.sum(axis=1, keepdims=True) + 1)
    return np.asarray(np.log(given_clue / usual), dtype=np.float32)
