"""Entries for many words at once: `<*ción>`, `<un*>`, `<number>` and `<capitalised>`.

They stand in angle brackets because `-ción`, `*ción` and `number` are all words of some dictionary.
"""

import re
from collections.abc import Collection, Iterable

NUMBER, CAPITALISED = "<number>", "<capitalised>"

_AFFIXES = re.compile(r"<([^<>*~]*)\*([^<>*~]*)>")
_NUMERAL = re.compile(r"[-+−]?[.,]?\d+(?:[-–.,:/'’~٫٬]\d+)*")
_LIKE_PATTERN = re.compile(r"<[-*~]?\w*[*>]|<[-*][^\W\d]|[^\W\d]+\*>")
_ENDING = re.compile(r"[-*][^\W\d]+")
_STRAY_SHARE = 0.001
_NAMED = {NUMBER: NUMBER, CAPITALISED: CAPITALISED, "<capitalized>": CAPITALISED}


def is_pattern(word: str) -> bool:
    if not word.startswith("<"):
        return False
    return word.lower() in _NAMED or bool(_AFFIXES.fullmatch(word) and re.search(r"\w", word))


def is_numeral(word: str) -> bool:
    return bool(_NUMERAL.fullmatch(word))


def mistyped_patterns(words: Collection[str]) -> dict[str, str]:
    """A hint for each of a dictionary's words that was probably meant as a pattern."""
    odd = [word for word in words if not word.isalnum()]
    advice = "a pattern is <number>, <capitalised>, or has one star, as in <*ing> and <un*>"
    hints = {word: advice for word in odd if _LIKE_PATTERN.match(word) and not is_pattern(word)}
    if not any(map(is_pattern, odd)):
        endings = filter(_ENDING.fullmatch, odd)
        hints |= {word: f"for an ending, write <*{word[1:]}>" for word in endings}
    # A large dictionary that was drawn from a text has a few such words, like `-ll` and `<br>`.
    if len(hints) < _STRAY_SHARE * len(words):
        hints = {word: hint for word, hint in hints.items() if "*" in word and word[0] != "*"}
    return {word: f"the entry '{word}' is read as a word; {hint}" for word, hint in hints.items()}


class Patterns:
    """Numbers come first, then capitals, then the affixes that spell out most of the word."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self._named: dict[str, str] = {}
        self._affixes: dict[tuple[str, str], str] = {}
        for spelling in sorted(spellings):
            if found := _AFFIXES.fullmatch(spelling.casefold()):
                self._affixes[found[1], found[2]] = spelling
            else:
                self._named[_NAMED[spelling.lower()]] = spelling
        lengths = {(len(start), len(end)) for start, end in self._affixes}
        self._lengths = sorted(lengths, key=lambda pair: (-sum(pair), pair))

    def __bool__(self) -> bool:
        return bool(self._named or self._affixes)

    def match(self, word: str) -> str | None:
        """The pattern that `word` falls under. The star stands for at least one character."""
        if NUMBER in self._named and is_numeral(word):
            return self._named[NUMBER]
        if CAPITALISED in self._named and word[:1].istitle():
            return self._named[CAPITALISED]
        folded = word.casefold()
        for start, end in self._lengths:
            affixes = folded[:start], folded[len(folded) - end :]
            if start + end < len(folded) and affixes in self._affixes:
                return self._affixes[affixes]
        return None
