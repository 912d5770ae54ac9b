"""A stand-in for a linguist, who knows the gold derivations of some sentences."""

from collections import Counter, defaultdict
from dataclasses import replace

import ccgctx

USUAL_SHARE = 0.1
"""A linguist lists a category that has this share of a word's tokens, as dict-500w.tsv does."""
COHERENT_SHARE = 0.7
"""A pattern is refused unless its usual categories have this share of its tokens."""


def usual(counts):
    (commonest, _), *others = counts.most_common()
    return [commonest, *(tag for tag, count in others if count >= USUAL_SHARE * counts.total())]


class Linguist:
    def __init__(self, gold):
        self.gold = gold
        self._spellings = {word for sentence in gold for word in sentence.words}
        self._uses = defaultdict(Counter)
        for sentence in gold:
            for word, tag in zip(sentence.words, sentence.supertags, strict=True):
                self._uses[self.headword(word)][tag] += 1

    def headword(self, word):
        return word.lower() if word.lower() in self._spellings else word

    def categories(self, word):
        """None for a word that the gold sentences lack."""
        uses = self._uses.get(self.headword(word))
        return usual(uses) if uses else []

    def pattern_categories(self, pattern, entries):
        """Those of the words that it would stand for, or none if they have too little in common."""
        dictionary = ccgctx.Dictionary(entries | {pattern: "NP"})
        covered = (uses for word, uses in self._uses.items() if dictionary.match(word) == pattern)
        uses = sum(covered, Counter())
        tags = usual(uses) if uses else []
        return tags if sum(uses[tag] for tag in tags) >= COHERENT_SHARE * uses.total() else []

    @staticmethod
    def correct(parser, gold):
        """Correct the first wrong supertag and parse again, until none is left. Give that parse."""
        sentence = ccgctx.Sentence(gold.words)
        while True:
            analysis = parser.parse(sentence)
            tags = [tag for _, tag in ccgctx.Bracketed.of(analysis).corrections]
            given = dict(sentence.corrections)
            wrong = [
                at for at, tag in enumerate(gold.supertags) if tags[at] != tag and at not in given
            ]
            if not wrong:
                return analysis
            correction = wrong[0], gold.supertags[wrong[0]]
            sentence = replace(sentence, corrections=(*sentence.corrections, correction))
