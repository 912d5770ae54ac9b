"""From a dictionary, sentences and gold trees to the numbers that training works on."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ccgctx._util.errors import InputError, PoorFitWarning, warn
from ccgctx._util.limits import MAX_SENTENCE_TOKENS, MAX_WARNINGS
from ccgctx.chart.trees import Trees
from ccgctx.grammar.category import Category
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.grammar.meanings import NO_MEANING
from ccgctx.grammar.rules import RuleSet
from ccgctx.grammar.tables import Tables
from ccgctx.learn import shards
from ccgctx.learn.category_prior import log_category_prior
from ccgctx.settings import Settings
from ccgctx.text.analysis import Analysis
from ccgctx.text.bracketed import UNMET
from ccgctx.text.fusion import Fusions
from ccgctx.text.inputs import RawSentence, as_sentences, refuse_text
from ccgctx.text.sentence import Sentence
from ccgctx.text.tokenize import Tokenizer
from ccgctx.text.vocabulary import UNKNOWN, Text, Vocabulary
from ccgctx.words.protocol import Map, TrainingSet

Sentences = Iterable[RawSentence] | Callable[[Tokenizer], Iterable[RawSentence]]
"""The sentences, or a function that reads them with the tokenizer that it is given."""

_LITTLE = 0.2  # the share of tokens known, or of sentences parsed, that deserves a warning


@dataclass(frozen=True)
class Corpus:
    dictionary: Dictionary
    """The user's, with the gold trees' words and the corrected ones added."""
    raw: list[Sentence]
    """Shortest first, which lets the chart fill several sentences at once. Those with only
    listed words go together, since they need fewer categories."""
    gold: list[Derivation]
    too_long: int
    ud_trees: Mapping[int, Analysis]
    """The gold trees that came from a UD treebank, by their places among `sentences`."""
    fusions: Fusions | None

    @classmethod
    def gather(
        cls,
        dictionary: Dictionary,
        sentences: Sentences,
        trees: Iterable[Analysis | Derivation],
    ) -> Corpus:
        analyses = gold_analyses(trees)
        gold = [analysis.derivation for analysis in analyses]
        ud = {at: each for at, each in enumerate(analyses) if each.sentence.is_dependency_tree}
        fusions = Fusions.of(analysis.sentence for analysis in ud.values())
        leaves = (leaf for tree in gold for leaf in tree.leaves())
        dictionary = _with_uses(dictionary, ((leaf.word, leaf.category) for leaf in leaves))
        if not dictionary:
            raise InputError("the dictionary is empty, and there are no gold trees")
        tokenizer = Tokenizer(dictionary, fusions)
        raw = list(
            as_sentences(sentences(tokenizer) if callable(sentences) else sentences, tokenizer)
        )
        fitting = [sentence for sentence in raw if len(sentence.words) <= MAX_SENTENCE_TOKENS]
        if not fitting and not gold:
            raise InputError(
                f"the text has no sentence of 1 to {MAX_SENTENCE_TOKENS} tokens; "
                "put one sentence on each line, or give --paragraphs"
            )
        listed = frozenset(dictionary)
        fitting.sort(key=lambda each: (len(each.words), not listed.issuperset(each.words)))
        corrected = ((each.words[at], tag) for each in fitting for at, tag in each.corrections)
        dictionary = _with_uses(dictionary, corrected)
        ud_trees = {len(fitting) + place: analysis for place, analysis in ud.items()}
        return cls(dictionary, fitting, gold, len(raw) - len(fitting), ud_trees, fusions)

    @property
    def sentences(self) -> list[Sequence[str]]:
        """The raw ones, then the gold trees'."""
        return [*(sentence.words for sentence in self.raw), *(tree.words() for tree in self.gold)]

    def numbered(self, settings: Settings, run: Map) -> tuple[TrainingSet, Trees]:
        """As integer tables, with the gold trees."""
        attested = Counter(
            (node.category, *(child.category for child in node.children))
            for tree in self.gold
            for node in tree.nodes()
            if node.children
        )
        tags = self.dictionary.categories
        tables = Tables.build(tags, RuleSet.from_lines(settings.rules), attested)
        text = Text.of(self.sentences, self.dictionary.spelling, sorted(self.dictionary))
        vocabulary = Vocabulary.of(self.dictionary, text, tags)
        log_pcat = log_category_prior(tables.categories, vocabulary)
        raw = shards.split(text, 0, [sentence.spans for sentence in self.raw])
        parts = raw + shards.split(text, len(self.raw), [()] * len(self.gold))
        vectors = np.empty((len(text.token_word), 0), dtype=np.int8)
        gold_tags = [tables.number[tag] for tree in self.gold for tag in tree.supertags()]
        supertags = np.array(
            [UNKNOWN] * (len(text.token_word) - len(gold_tags)) + gold_tags, dtype=np.int32
        )
        for start, sentence in zip(text.token_start.tolist(), self.raw, strict=False):
            for place, category in sentence.corrections:
                supertags[start + place] = tables.number[category]
        data = TrainingSet(
            settings, vocabulary, text, vectors, parts, len(raw), supertags, log_pcat, run
        )
        return data, Trees.encode(tables, self.gold)

    def check_fit(self, vocabulary: Vocabulary, parsed: int) -> None:
        """Say so if the dictionary hardly fits the text, and stop if there is nothing to learn."""
        missing = vocabulary.entry == UNKNOWN
        known = 1 - vocabulary.frequency[missing].sum() / vocabulary.frequency.sum()
        if known >= _LITTLE and parsed >= _LITTLE * len(self.raw):
            return
        message = (
            f"the dictionary covers {known:.0%} of the text's tokens, and {parsed:,} of "
            f"{len(self.raw):,} sentences have a parse under the rules"
        )
        if any(sentence.is_constrained for sentence in self.raw):
            message += " and their brackets"
        counts = Counter(
            {vocabulary.words[word]: vocabulary.frequency[word] for word in np.flatnonzero(missing)}
        )
        if counts:
            commonest = " ".join(repr(word) for word, _ in counts.most_common(10))
            message += f"; the commonest missing words are {commonest}"
        if not parsed and not self.gold:
            raise InputError(message)
        warnings.warn(message, PoorFitWarning, stacklevel=3)

    def check_constraints(self, trees: Sequence[Trees]) -> None:
        """Name the marked sentences that have none of these trees, which are each raw shard's."""
        parsed = (has_tree for shard in trees for has_tree in shard.parsed.tolist())
        unmet = [
            sentence
            for sentence, has_tree in zip(self.raw, parsed, strict=True)
            if sentence.is_constrained and not has_tree
        ]
        unmet.sort(key=lambda sentence: (sentence.path or "", sentence.line or 0))
        for sentence in unmet[:MAX_WARNINGS]:
            warn(f"{UNMET}, so the sentence is left out", sentence.path, sentence.line)
        if more := unmet[MAX_WARNINGS:]:
            warn(f"the same holds for {len(more):,} more")


def gold_analyses(trees: Iterable[Analysis | Derivation]) -> list[Analysis]:
    """A parser's runners-up and fallbacks are not gold, and would teach rules that do not exist."""
    advice = "trees must be derivations or analyses; read_treebank reads a file of them"
    refuse_text(trees, advice)
    gold = []
    for tree in trees:
        if isinstance(tree, Derivation):
            gold.append(Analysis(tree))
        elif not isinstance(tree, Analysis):
            raise InputError(advice)
        elif tree.rank == 1 and not tree.fallback:
            gold.append(tree)
    return gold


def _with_uses(dictionary: Dictionary, uses: Iterable[tuple[str, Category]]) -> Dictionary:
    """A word that had fallen back on another casing or a pattern keeps all that it had from it."""
    if not (pairs := dict.fromkeys(uses)):
        return dictionary
    extended = Dictionary(dictionary)
    for word, category in pairs:
        word = dictionary.spelling(word)
        if word not in extended and (entry := dictionary.match(word)):
            for listed, count in dictionary[entry].items():
                meaning = dictionary.meanings.get((entry, listed), NO_MEANING)
                extended.add(word, listed, count, meaning)
            if entry in dictionary.complete:
                extended.close(word)
        extended.add(word, category)
    return extended
