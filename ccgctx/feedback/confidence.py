"""How likely a parse is to be right.

Two chances are multiplied. The parser's own probability is too sure of itself, so it is rescaled
on rows that it has not learned (Platt scaling). And it has no way to say that a request is about
something else, so a bigram model of the training requests judges whether the wording is familiar.
A wording that is familiar but for a key word, as "turn off the TV" among lights, is doubted too.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from ccgctx.feedback.inference import Scored
from ccgctx.feedback.notation import Notation, Pairs
from ccgctx.feedback.tokens import END, Form, name_words
from ccgctx.feedback.vocabulary import Reading

# What the intercept and slope are taken to be, and how firmly, until enough rows say otherwise.
_PRIOR = np.array([0.0, 0.6])
_PRIOR_PRECISION = np.array([4.0, 25.0])
_FAMILIAR_SHARE = 0.975
# A key word of a name is in this share of its requests, and mostly in those.
_KEY_SHARE = 0.95
_FEWEST_KEYED = 8
# Where all requests follow a few patterns, the limit is still this share of a word's entropy.
_LEAST_LIMIT = 0.8


@dataclass(frozen=True)
class Confidence:
    """As it is at first, it gives the parser's own probability."""

    intercept: float = 0.0
    slope: float = 1.0
    surest: float = 1e-4
    """No probability is taken to be nearer to one than this."""
    bigrams: dict[str, dict[str, int]] = field(default_factory=dict)
    """Of the training requests, with each value replaced by its slot's name."""
    smoothing: float = 0.5
    limit: float = 0.0
    """The surprise, in nats a word, at which a request is as likely to be foreign as not."""
    steepness: float = 3.0
    key_words: dict[str, list[str]] = field(default_factory=dict)
    """For a name, the starts of the words that its requests all but always have."""
    without_key: float = 0.3
    """What is left of the confidence if one of them is missing."""

    def __post_init__(self) -> None:
        counts = [n for following in self.bigrams.values() for n in following.values()]
        numbers = [self.intercept, self.slope, self.limit, self.steepness, self.without_key]
        if not np.isfinite(numbers).all() or min(self.surest, self.smoothing, *counts) <= 0:
            raise ValueError("a number is out of range")

    def of(self, notation: Notation, request: Form, best: Scored) -> float:
        chance = _sigmoid(self.intercept + self.slope * self._odds(best))
        if not self.bigrams:
            return chance
        keys = {key for name in best.form for key in self.key_words.get(name, ())}
        if not all(any(word.casefold().startswith(key) for word in request) for key in keys):
            chance *= self.without_key
        surprise = self._surprise(_wording(notation, request, best.form))
        return chance * _sigmoid(self.steepness * (self.limit - surprise))

    def _odds(self, scored: Scored) -> float:
        doubt = max(-math.expm1(scored.log_probability), self.surest)
        return scored.log_probability - math.log(doubt)

    def calibrated(self, parses: Sequence[Scored], gold: Sequence[Form]) -> "Confidence":
        """Fit the rescaling, by Newton's method, to parses of rows that were not learned."""
        features = np.array([(1, self._odds(scored)) for scored in parses]).reshape(-1, 2)
        right = np.array([scored.form == form for scored, form in zip(parses, gold, strict=True)])
        weights = _PRIOR
        for _ in range(200):
            chances = np.array([_sigmoid(odds) for odds in features @ weights])
            slope = features.T @ (right - chances) - _PRIOR_PRECISION * (weights - _PRIOR)
            # A bound on the curvature, in place of the curvature, makes every step an ascent.
            bound = features.T @ features / 4 + np.diag(_PRIOR_PRECISION)
            weights = weights + np.linalg.solve(bound, slope)
        return replace(self, intercept=float(weights[0]), slope=max(float(weights[1]), 0.1))

    def familiar_with(self, notation: Notation, pairs: Pairs) -> "Confidence":
        """Learn how these requests are worded, and how much each would surprise the others."""
        wordings = [_wording(notation, *pair) for pair in pairs]
        bigrams: dict[str, Counter[str]] = defaultdict(Counter)
        for wording in wordings:
            for before, word in pairwise(wording):
                bigrams[before][word] += 1
        known = replace(self, bigrams={before: dict(some) for before, some in bigrams.items()})
        usual = np.quantile([known._surprise(w, own=1) for w in wordings], _FAMILIAR_SHARE)
        shares = np.array([*known._counts.values()]) / known._total
        entropy = -shares @ np.log(shares)
        limit = float(max(usual, _LEAST_LIMIT * entropy))
        return replace(known, limit=limit, key_words=_key_words(notation, pairs))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter({word: sum(following.values()) for word, following in self.bigrams.items()})

    @cached_property
    def _total(self) -> int:
        return self._counts.total()

    def _surprise(self, wording: list[str], own: int = 0) -> float:
        """Under Witten-Bell smoothing. With `own`, the request's own counts are left out."""
        total = 0.0
        for before, word in pairwise(wording):
            following = self.bigrams.get(before, {})
            alone = max(self._counts[word] - own, self.smoothing) / self._total
            novelty = len(following) + self.smoothing
            seen = following.get(word, 0) - own + novelty * alone
            total -= math.log(seen / (self._counts[before] - own + novelty))
        return total / (len(wording) - 1)


def _wording(notation: Notation, request: Form, form: Form) -> list[str]:
    """The utterance without its punctuation, and with a name in place of each value."""
    words = [word.casefold() if name_words(word) else "" for word in request]
    for at, name in notation.names_over(form, notation.align(request, form)).items():
        words[at] = f"<{name}>"
    said = words[: len(Reading(request).utterance)]
    return [END, *(word for word, _ in groupby(filter(None, said))), END]


def _key_words(notation: Notation, pairs: Pairs) -> dict[str, list[str]]:
    starts = [{w[:4].casefold() for w in words if w.isalpha() and w not in f} for words, f in pairs]
    anywhere = Counter(start for some in starts for start in some)
    keys = {}
    for name in sorted(filter(name_words, notation.symbols)):
        own = [some for some, (_, form) in zip(starts, pairs, strict=True) if name in form]
        counts = Counter(start for some in own for start in some)
        least = max(_KEY_SHARE * len(own), _FEWEST_KEYED)
        if found := [s for s, n in counts.items() if n >= max(least, 0.8 * anywhere[s])]:
            keys[name] = sorted(found)
    return keys


def _sigmoid(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2
