"""What NLTK's CCG chart parser derives with the same combinators, we derive too."""

import random

import pytest
from nltk.ccg import chart, combinator, lexicon
from recogniser import derives_a_sentence

import ccgctx
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.rules import RuleSet
from ccgctx.grammar.tables import Tables

ATOMS = ["S", "NP", "N", "PP"]
FEATURES = ["", "", "[sg]", "[pl]", "[sg,fem]"]
APPLICATION = ["forward-application", "backward-application", "coordination"]
# NLTK's composition is harmonic or crossed alike.
COMPOSITION = [
    f"{direction}-{crossed}composition"
    for direction in ("forward", "backward")
    for crossed in ("", "crossed-")
]
RAISING = [
    rule
    for atom in ATOMS
    for result in ATOMS
    for rule in (rf"{atom} -> {result}/({result}\{atom})", rf"{atom} -> {result}\({result}/{atom})")
]
NLTK_APPLICATION = chart.ApplicationRuleSet
NLTK_COMPOSITION = [
    chart.BinaryCombinatorRule(combinator.ForwardComposition),
    chart.BinaryCombinatorRule(combinator.BackwardComposition),
]
GRAMMARS = {
    "composition": (APPLICATION + COMPOSITION, NLTK_APPLICATION + NLTK_COMPOSITION),
    "raising": (
        [*APPLICATION, *COMPOSITION, *RAISING, "unify-unary"],
        NLTK_APPLICATION + NLTK_COMPOSITION + chart.TypeRaiseRuleSet,
    ),
}


def text(category):
    return category if isinstance(category, str) else "({}{}{})".format(*map(text, category))


def random_category(rng, features, depth):
    if depth == 0 or rng.random() < 0.6:
        return rng.choice(ATOMS) + rng.choice(features)
    parts = [random_category(rng, features, depth - 1) for _ in range(2)]
    return parts[0], rng.choice("/\\"), parts[1]


def random_phrase(rng, features, category, words):
    """Supertags that give `category`, found by running a random rule backwards."""
    if words == 1:
        return [text(category)]
    split = rng.randrange(1, words)
    if words > 2 and rng.random() < 0.2:
        split = rng.randrange(1, words - 1)
        left = random_phrase(rng, features, category, split)
        return [*left, "conj", *random_phrase(rng, features, category, words - split - 1)]
    slash, cancelled = rng.choice("/\\"), random_category(rng, features, 1)
    functor, other = (category, slash, cancelled), cancelled
    if not isinstance(category, str) and rng.random() < 0.7:
        functor, other = (category[0], slash, cancelled), (cancelled, *category[1:])
    left, right = (functor, other) if slash == "/" else (other, functor)
    return random_phrase(rng, features, left, split) + random_phrase(
        rng, features, right, words - split
    )


def generated(seed, features, nltk_rules):
    """A lexicon, and those of some sentences and their shuffles that NLTK derives."""
    rng = random.Random(seed)
    phrases = [random_phrase(rng, features, "S", rng.randint(3, 6)) for _ in range(4)]
    phrases += [rng.sample(phrase, len(phrase)) for phrase in phrases for _ in range(6)]
    tags = sorted({tag for phrase in phrases for tag in phrase})
    entries = {f"w{number}": tag for number, tag in enumerate(tags)}
    lines = [f"{word} => {tag}" for word, tag in entries.items()]
    source = "\n".join([f":- {', '.join(ATOMS)}", *lines]).replace("conj", r"var\.,var/.,var")
    parser = chart.CCGChartParser(lexicon.fromstring(source), nltk_rules)
    sentences = sorted({tuple(f"w{tags.index(tag)}" for tag in phrase) for phrase in phrases})
    return entries, [list(words) for words in sentences if next(parser.parse(words), None)]


@pytest.mark.parametrize(
    ("grammar", "features", "lexicons"),
    [("composition", [""], 25), ("composition", FEATURES, 25), ("raising", [""], 6)],
)
def test_the_tables_derive_what_nltk_derives(grammar, features, lexicons):
    lines, nltk_rules = GRAMMARS[grammar]
    derived = beyond_application = 0
    for seed in range(lexicons):
        entries, sentences = generated(seed, features, nltk_rules)
        tags = {word: parse_category(tag) for word, tag in entries.items()}
        tables = Tables.build(tags.values(), RuleSet.from_lines(lines))
        applying = Tables.build(tags.values(), RuleSet.from_lines(APPLICATION))
        for words in sentences:
            supertags = [tags[word] for word in words]
            assert derives_a_sentence(tables, supertags), (seed, supertags)
            derived += 1
            beyond_application += not derives_a_sentence(applying, supertags)
    assert derived >= 3 * lexicons
    assert beyond_application >= lexicons


@pytest.mark.parametrize("seed", range(4))
def test_a_trained_parser_derives_them_with_the_listed_categories(tmp_path, seed):
    lines, nltk_rules = GRAMMARS["composition"]
    entries, sentences = generated(seed, FEATURES, nltk_rules)
    rules = tmp_path / "nltk.rules"
    rules.write_text("\n".join(lines))
    parser = ccgctx.train(entries, sentences, rules=rules, threads=1)
    for words, analysis in zip(sentences, parser.parse_many(sentences), strict=True):
        assert analysis.fallback is None
        assert analysis.derivation.supertags() == [parse_category(entries[word]) for word in words]
