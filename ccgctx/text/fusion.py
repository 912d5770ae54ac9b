"""Tokens that a treebank splits into several words, as Italian *della* is *di* and *la*."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ccgctx.grammar.dictionary import loose_key, word_key
from ccgctx.text.sentence import Sentence

_LONGEST_CONTEXT = 3
_LEAST_EXAMPLES = 2
_SPLIT_PER_WHOLE = 4
"""An ending is trusted if the treebank splits so many words with it for each that it does not."""


class Part(str):
    """A word of a fused token. It remembers the token, so that CoNLL-U can give both."""

    token: str = ""
    """Empty for any word but the first."""


def written(word: str) -> str:
    """What stands for the word in its text."""
    return word.token if isinstance(word, Part) else word


def fused_tokens(words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Where each starts and ends among the words, from 0, and how it is written."""
    for start, word in enumerate(words):
        if isinstance(word, Part) and word.token:
            end = start + 1
            while end < len(words) and not written(words[end]):
                end += 1
            if end > start + 1:
                yield start, end, word.token


@dataclass(frozen=True)
class Fusions:
    """Keys are in lower case."""

    tokens: Mapping[str, Sequence[str]]
    """The words of each token that the treebank splits more often than not."""
    endings: Mapping[str, Sequence[str]]
    """For unknown tokens: the clitics that come off an ending, as *li* does off *-rli*."""
    shortest_host: int = 3

    def __post_init__(self) -> None:
        for words in (*self.tokens.values(), *self.endings.values()):
            if isinstance(words, str) or not words or not all(map(str.strip, words)):
                raise ValueError("a fused token must have words")

    @classmethod
    def of(cls, trees: Iterable[Sentence]) -> Fusions | None:
        """`None` if the treebank splits nothing."""
        readings: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for tree in trees:
            for token, words in _tokens(tree):
                readings[_key(token)][tuple(map(_key, words))] += 1
        usual = {token: counts.most_common(1)[0][0] for token, counts in sorted(readings.items())}
        tokens = {token: words for token, words in usual.items() if len(words) > 1}
        return cls(tokens, _endings(usual)) if tokens else None

    def split(self, token: str, is_known: bool) -> Sequence[str]:
        """`is_known` says that the dictionary has the token as a word."""
        key = _key(token)
        words = self.tokens.get(key)
        if words is None and not is_known and not token[0].isupper():
            endings = (key[start:] for start in range(1, len(key)))
            clitics = next(filter(None, map(self.endings.get, endings)), ())
            host = key.removesuffix("".join(clitics))
            words = [host, *clitics] if clitics and len(host) >= self.shortest_host else None
        if words is None:
            return (token,)
        parts = [Part(word) for word in _cased(words, token)]
        parts[0].token = token
        return parts


def _key(token: str) -> str:
    return loose_key(word_key(token))


def _cased(words: Sequence[str], token: str) -> list[str]:
    if "".join(words) == _key(token) and len(_key(token)) == len(token):
        letters = iter(token)
        return ["".join(next(letters) for _ in word) for word in words]
    if token.isupper():
        return [word.upper() for word in words]
    return [words[0].capitalize() if token[0].isupper() else words[0], *words[1:]]


def _tokens(tree: Sentence) -> Iterator[tuple[str, Sequence[str]]]:
    covered: set[int] = set()
    for _, row in tree.other_rows:
        index, token, _ = row.split("\t", 2)
        if "-" in index:
            first, last = (int(number[:9]) for number in index.split("-"))
            if 0 < first < last <= len(tree.words):
                covered.update(range(first - 1, last))
                yield token, tree.words[first - 1 : last]
    yield from ((word, [word]) for place, word in enumerate(tree.words) if place not in covered)


def _endings(usual: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Each is some clitics, with as few of the host's last letters as make the split safe."""
    examples: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for token, (host, *clitics) in usual.items():
        if clitics and token == host + "".join(clitics):
            for context in range(1, min(_LONGEST_CONTEXT, len(host) - 1) + 1):
                examples[token[len(host) - context :], tuple(clitics)] += 1
    whole = [token for token, words in usual.items() if len(words) == 1]
    return {
        ending: clitics
        for (ending, clitics), count in examples.items()
        if count >= _LEAST_EXAMPLES
        and count >= _SPLIT_PER_WHOLE * sum(token.endswith(ending) for token in whole)
    }
