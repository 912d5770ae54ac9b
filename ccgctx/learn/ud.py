"""Learning UPOS tags, heads and relations from the gold trees that came from a UD treebank."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.archive import prefixed
from ccgctx._util.sparse import Integers, locate
from ccgctx.learn.attachments import distance_classes
from ccgctx.learn.upos import guess_words, train_classifier
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import BLANK
from ccgctx.text.ud_tree import UPOS, UDTree
from ccgctx.text.vocabulary import Text
from ccgctx.ud.from_ccg import by_rules
from ccgctx.ud.from_ccg._names import RELATIONS
from ccgctx.words.learned import _attachments
from ccgctx.words.learned._network import Layers
from ccgctx.words.learned.attachments import output_count
from ccgctx.words.learned.constants import CONSTANTS
from ccgctx.words.learned.network import Inputs, Network, Recipe
from ccgctx.words.learned.spelling import Features, brief_spelling
from ccgctx.words.protocol import Map, TrainingSet
from ccgctx.words.ud.inputs import Reader, likely_tags, text_heads
from ccgctx.words.ud.model import TAGS, UDModel, Votes

CLASSIFIER = Recipe(members=1, units=64, rate=0.06, input_dropout=0.2, hidden_dropout=0.2)
ARCS = Recipe(members=1, units=64, rate=0.015, input_dropout=0.3, hidden_dropout=0.3)
TAGGER_EPOCHS, LABELLER_EPOCHS, ARC_EPOCHS = 10, 20, 40
MOST_STEPS = 600_000
"""A large treebank gets fewer epochs, so that no network learns from many more tokens than this."""
WINDOW = (-1, 0, 1)
VOTES = Votes(tag=0.5, arc=2.0, relation=0.3, rules=100.0, correction=1_000.0)
"""That of the rules is the most that they get."""
RULES_TOKENS = (250, 650)
"""Beside so many gold tokens the rules have a vote of 1, which falls with the square of their
number. The second holds if the user gave a dictionary too, which makes the rules better."""
ENCODER_ARC_MEMBERS, ENCODER_TAG_VOTE = 3, 0.2


def learn_ud(data: TrainingSet, gold: Mapping[int, Analysis]) -> UDModel:
    """`gold` has the analyses of UD trees, by their sentences' places in `data.text`."""
    places, vocabulary = np.array(list(gold)), data.vocabulary
    text, (_, gold_tokens) = data.text.take(places), locate(data.text.token_start, places)
    vectors = data.vectors[gold_tokens]
    rng = np.random.default_rng([data.settings.seed, 0, 0, 1])  # no sweep or shard has this stream
    ruled = [by_rules(Analysis(analysis.derivation)) for analysis in gold.values()]
    trees = list(map(_gold_tree, gold.values(), ruled))
    _, tags = _numbered([tree.upos for tree in trees], TAGS)
    names, relations = _numbered([tree.relations for tree in trees], RELATIONS)
    heads, most_epochs = text_heads(trees, text), max(MOST_STEPS // len(tags), 2)

    words = guess_words(data, text.token_word, tags, rng)
    counted = Counter(text.words[word] for word in text.token_word.tolist())
    spellings = Features.commonest(counted, brief_spelling, most=700, least_count=3)
    reader = Reader.of(spellings, CONSTANTS._replace(window=WINDOW))
    features, right_tags = reader.profiler.features, np.eye(len(TAGS), dtype=np.float32)[tags]
    tokens = reader.tokens(text, right_tags, vectors)

    def classifier(inputs: Inputs, classes: Integers, count: int, epochs: int) -> Network:
        examples = np.column_stack([np.arange(len(classes)), classes])
        epochs = min(epochs, most_epochs)
        return train_classifier(
            inputs, features, examples, count, CLASSIFIER, epochs, rng, data.map
        )

    held_out = reader.tokens(text, words.held_out, vectors)
    tagger = classifier(held_out, tags, len(TAGS), TAGGER_EPOCHS)
    arcs = reader.arcs(tokens, right_tags, heads)
    labeller = classifier(arcs, relations, len(names), LABELLER_EPOCHS)
    recipe = ARCS._replace(members=ENCODER_ARC_MEMBERS) if vectors.shape[1] else ARCS
    epochs = min(ARC_EPOCHS, most_epochs)
    scorer = _train_arcs(tokens, features, text, heads, recipe, epochs, rng, data.map)

    ruled_names, ruled_relations = _numbered([tree.relations for tree in ruled])
    supertags = data.gold_supertags[gold_tokens]
    arrays = {
        "spellings": words.spellings.names,
        "brief_spellings": spellings.names,
        "distance_class": distance_classes(),
        "tag_votes": _evidence(supertags, len(vocabulary.tags), tags, len(TAGS)),
        "relation_votes": _evidence(ruled_relations, len(ruled_names), relations, len(names)),
        **prefixed("word_tags", vars(likely_tags(words.tags, CONSTANTS))),
        **prefixed("guesser", vars(words.guesser)),
        **prefixed("tagger", vars(tagger)),
        **prefixed("arcs", vars(scorer)),
        **prefixed("labeller", vars(labeller)),
    }
    constants = {
        "relations": names,
        "ruled": ruled_names,
        "votes": _votes(data, counted)._asdict(),
        "profiles": reader.profiler.constants._asdict(),
    }
    return UDModel(vocabulary, vectors.shape[1], constants, arrays)


def _votes(data: TrainingSet, gold_words: Counter[str]) -> Votes:
    has_dictionary = bool(np.count_nonzero(data.vocabulary.listed.sizes) > len(gold_words))
    rules = min((RULES_TOKENS[has_dictionary] / gold_words.total()) ** 2, VOTES.rules)
    return VOTES._replace(rules=rules, tag=ENCODER_TAG_VOTE if data.vectors.shape[1] else VOTES.tag)


def _gold_tree(analysis: Analysis, ruled: UDTree) -> UDTree:
    """The rules stand in where a treebank has no tag or relation."""
    sentence = analysis.sentence
    assert sentence.heads is not None
    tags = zip(sentence.column("upos"), ruled.upos, strict=True)
    relations = map(_gold_relation, sentence.heads, sentence.column("relation"), ruled.relations)
    return UDTree(sentence.heads, [*relations], [own if own in UPOS else tag for own, tag in tags])


def _gold_relation(head: int, given: str, ruled: str) -> str:
    usable = (name for name in ("".join(given.split()), ruled) if name not in ("", BLANK, "root"))
    return next(usable, "dep") if head else "root"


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


def _evidence(
    clues: Integers, clue_count: int, classes: Integers, count: int
) -> NDArray[np.float32]:
    """log P(class | clue) / P(class), with one more row, of zeros, for a clue never seen."""
    counts = np.zeros((clue_count + 1, count))
    np.add.at(counts, (clues, classes), 1)
    usual = (counts.sum(axis=0) + 0.01) / (len(classes) + 0.01 * count)
    given_clue = (counts + usual) / (counts.sum(axis=1, keepdims=True) + 1)
    return np.asarray(np.log(given_clue / usual), dtype=np.float32)
