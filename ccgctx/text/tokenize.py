"""Splitting a line into tokens that agree with the dictionary's own words.

The dictionary decides wherever it can. The Penn Treebank's conventions decide the rest.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from ccgctx.grammar.dictionary import JOINER, STRAIGHT_QUOTES, Dictionary, loose_key, word_key
from ccgctx.text.fusion import Fusions

# Han, kana, Thai, Lao, Myanmar and Khmer: scripts written without spaces between words. Patterns
# that hold them are slow to compile, so that waits until they are used.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\U00020000-\U0003ffff"
)
_UNSPACED_RUN = f"([{UNSPACED}]+)"
_SPACED_OUT = f"[{UNSPACED}] +[{UNSPACED}]"
_INVISIBLE_SPACES = re.compile("[\u200b\ufeff]")
_ADDRESS = re.compile(r"\w+://|www\.|mailto:|[\w.+-]+@\w")
_URL = re.compile(r"(?a:\w+://|www\.)[^，。、；：！？（）]+")
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
_NUMBER = re.compile(r"[-+]?\.?\d+([.,:/]\d+)*")
_STARTS_A_WORD = re.compile(r"[-+.]\d|[#@]\w")
_INITIALS = re.compile(r"\b([^\W\d]\.){2,}$")
# Marks that divide words even without a space.
_DIVIDER = re.compile(r'(["“”„«»—–…，。、；：！？（）]|``|\'\'|\.{2,})')
_FUSED = re.compile(r"(?i)\b(cannot|gimme|gonna|gotta|lemme|wanna(?!\S))\b")
_PENN_MARK = re.compile(r"[;@#$%&?!*<>(){}[\]\u2012-\u2015]|`+|''|--|[:,](?!\d)")
# A token ends after each of these: an opening quote, and the word before either kind of clitic.
_PENN_CUTS = (
    r"(?i)(?<!\w)'(?!(?:re|ve|ll|m|t|s|d|n)\b)(?=\w)",
    r"[^' ](?='[sSmMdD]?(?!\S))",
    r"[^' ](?=(?:'ll|'LL|'re|'RE|'ve|'VE|n't|N'T)(?!\S))",
)
_ROUGH_TOKEN = rf"[^\s{UNSPACED}]+|\S"
_MAX_SENTENCE_CHARACTERS = 50_000
_MAX_CHUNK_CHARACTERS = 200
_MAX_UNSPACED_WORD = 12
_LONG_WORD = 3


class Tokenizer:
    """Call it on a sentence for its tokens. No character is rewritten, quotes included.

    With a treebank's `fusions`, a token such as *della* gives way to its words.
    """

    def __init__(
        self, dictionary: Dictionary | None = None, fusions: Fusions | None = None
    ) -> None:
        self._dictionary, self._fusions = Dictionary.of(dictionary or {}), fusions
        self._unfuse = lru_cache(maxsize=65_536)(self._words_of)
        names = [loose_key(word).split(JOINER) for word in self._dictionary if JOINER in word]
        names = [name for name in names if all(name)]
        self._name_parts = {part for name in names for part in name}
        self._name_prefixes = {
            JOINER.join(name[:length]) for name in names for length in range(1, len(name))
        }
        self._has_elisions = self._knows("l'")
        self._split_chunk = lru_cache(maxsize=65_536)(self._split)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self._dictionary, self._fusions)

    def __call__(self, sentence: str) -> list[str]:
        if len(sentence) > _MAX_SENTENCE_CHARACTERS:
            return re.findall(_ROUGH_TOKEN, sentence)  # too long to parse: show that quickly
        is_ascii = sentence.isascii()
        chunks = (sentence if is_ascii else _INVISIBLE_SPACES.sub(" ", sentence)).split()
        segment = not is_ascii and not self._is_divided(sentence, chunks)
        last = len(chunks) - 1
        tokens: list[str] = []
        for index, chunk in enumerate(chunks):
            is_unspaced = segment and re.search(_UNSPACED_RUN, chunk) and not self._knows(chunk)
            if is_unspaced and not _URL.fullmatch(chunk):
                tokens += self._segment(chunk)
            else:
                tokens += self._split_chunk(chunk, index == last)
        if self._name_prefixes:
            tokens = self._join_names(tokens)
        return [*chain.from_iterable(map(self._unfuse, tokens))] if self._fusions else tokens

    def _words_of(self, token: str) -> Sequence[str]:
        assert self._fusions is not None
        return self._fusions.split(token, is_known=self._dictionary.find(token) is not None)

    def _is_divided(self, sentence: str, chunks: list[str]) -> bool:
        """Whether someone has put spaces between the words of a script that goes without."""
        runs = re.findall(_UNSPACED_RUN, sentence)
        if not re.search(_SPACED_OUT, sentence) or sum(map(len, runs)) >= 4 * len(chunks):
            return False
        # A space may also mark a pause. Then the runs lack more spaces than the line has.
        joints = 0
        for run in runs:
            if run not in self._dictionary:
                known = sum(word in self._dictionary for word in self._fewest_words(run))
                joints += max(known - 1, len(run) - _LONG_WORD, 0)
        return joints < len(chunks)

    def _knows(self, text: str) -> bool:
        if self._fusions and loose_key(word_key(text)) in self._fusions.tokens:
            return True
        return self._dictionary.find(text) is not None or loose_key(text) in self._name_parts

    def _split(self, chunk: str, is_last: bool) -> tuple[str, ...]:
        """Take marks off both ends of a run without spaces until a word is left."""
        if len(chunk) > _MAX_CHUNK_CHARACTERS or (chunk.isalnum() and not _FUSED.match(chunk)):
            return (chunk,)
        before: list[str] = []
        after: list[str] = []
        while len(chunk) > 1 and not self._is_word(chunk, is_last and "." not in after):
            opening = _is_mark(chunk[0]) and not _STARTS_A_WORD.match(chunk)
            closing = self._closing_mark(chunk, is_last)
            # In `'s,` the comma must go first; in `(Mr.` the bracket must.
            if closing and (not opening or (chunk[0] in "'’" and self._knows(chunk[:-closing]))):
                after.append(chunk[-closing:])
                chunk = chunk[:-closing]
            elif opening:
                length = self._mark_length(chunk)
                before.append(chunk[:length])
                chunk = chunk[length:]
            else:
                return (*before, *self._split_inside(chunk), *reversed(after))
        return (*before, *filter(None, [chunk]), *reversed(after))

    def _is_word(self, text: str, ends_sentence: bool) -> bool:
        # `No.` is an abbreviation, but at the end of a sentence it is a word and a full stop.
        if ends_sentence and text[-1] == "." and text[:-1].isalpha() and self._knows(text[:-1]):
            return False
        return self._knows(text)

    def _closing_mark(self, text: str, is_last: bool) -> int:
        """How many characters at the end of `text` are a token of their own."""
        if not _is_mark(text[-1]) or (text[-1] in "/=" and _ADDRESS.match(text)):
            return 0
        opener = _OPENER_OF.get(text[-1])
        if opener and _ADDRESS.match(text) and text.count(opener) >= text.count(text[-1]):
            return 0  # the bracket closes one within the address
        length = self._mark_length(text[::-1])
        if text[-length:] == ".." and self._knows(text[:-1]):
            return 1
        if text[-length:] == "." and text[-2].isalpha():
            is_title = len(text) <= 5 and text[0].isupper() and not self._knows(text[:-1])
            return 0 if _INITIALS.search(text) or (is_title and not is_last) else 1
        return length

    def _mark_length(self, text: str) -> int:
        """A repeated mark is one token, as in `...` or `!!`, unless each encloses something."""
        encloses = text[0] == '"' or unicodedata.category(text[0]) in ("Ps", "Pe", "Pi", "Pf")
        return 1 if encloses else len(text) - len(text.lstrip(text[0]))

    def _split_inside(self, text: str) -> list[str]:
        """Divide an unknown word that has no marks at its ends."""
        is_plain = text.isalnum() or not any(map(_is_mark, text))
        if is_plain and not _FUSED.fullmatch(text):
            return [text]
        if _NUMBER.fullmatch(text) or _ADDRESS.match(text) or _INITIALS.fullmatch(text):
            return [text]
        if text[0] in "#@" or JOINER in text:
            return [text]
        pieces = list(filter(None, _DIVIDER.split(text)))
        if len(pieces) > 1:
            return [token for piece in pieces for token in self._split_chunk(piece, False)]
        return self._split_clitic(text) or self._split_compound(text) or _penn_split(text)

    def _split_clitic(self, text: str) -> list[str]:
        """Cut beside an apostrophe where that gives known words: `l'` `acqua`, `do` `n't`."""
        straight = text.translate(STRAIGHT_QUOTES)
        first, last = straight.find("'"), straight.rfind("'")
        if first < 1:
            return []
        for cut in [last - 1] * straight.lower().endswith("n't") + [last]:
            if cut and self._knows(text[cut:]):
                return [*self._split_chunk(text[:cut], False), text[cut:]]
        elided, rest = text[: first + 1], text[first + 1 :]
        if self._knows(elided) or (self._has_elisions and len(rest) > 2 and self._knows(rest)):
            return [elided, *self._split_chunk(rest, False)]
        return []

    def _split_compound(self, text: str) -> list[str]:
        """Cut at hyphens and slashes if the dictionary has them, and the parts, as words."""
        pieces = re.split("([-/])", text)
        return pieces if len(pieces) > 1 and all(map(self._knows, pieces)) else []

    def _segment(self, chunk: str) -> list[str]:
        tokens: list[str] = []
        for index, run in enumerate(re.split(_UNSPACED_RUN, chunk)):
            if index % 2:
                tokens += self._fewest_words(run)
            elif run:
                tokens += self._split_chunk(run, True)
        return tokens

    def _fewest_words(self, run: str) -> list[str]:
        """The cheapest division of text without spaces, where unknown words cost more."""
        costs, starts = [0.0], [0]
        for end in range(1, len(run) + 1):
            cost, start = min(
                (costs[start] + self._word_cost(run[start:end]), start)
                for start in range(max(0, end - _MAX_UNSPACED_WORD), end)
            )
            costs.append(cost)
            starts.append(start)
        words, end = [], len(run)
        while end:
            words.append(run[starts[end] : end])
            end = starts[end]
        return words[::-1]

    def _word_cost(self, word: str) -> float:
        if word in self._dictionary:
            return 1
        if unicodedata.category(word[0]).startswith("M"):
            return 100  # a vowel sign or tone mark belongs to the letter before it
        # Most unknown words have two characters, so a pair beats a known one plus a stray one.
        return {1: 2.1, 2: 2.4}.get(len(word), 1.25 * len(word))

    def _join_names(self, tokens: list[str]) -> list[str]:
        """Join the longest runs that the dictionary lists as one word, such as `New~York`."""
        joined, start = [], 0
        while start < len(tokens):
            name = best = tokens[start]
            end = start = start + 1
            while end < len(tokens) and loose_key(word_key(name)) in self._name_prefixes:
                name += JOINER + tokens[end]
                end += 1
                if self._dictionary.find(name):
                    best, start = name, end
            joined.append(best)
        return joined


def _is_mark(character: str) -> bool:
    kind = unicodedata.category(character)
    return (kind[0] == "P" or kind in ("Sc", "Sm") or character == "`") and character != "_"


def _penn_split(text: str) -> list[str]:
    """Cut where NLTK's tokenizer would, which takes a second to import and rewrites quotes."""
    if re.fullmatch(r"\w+([-/.]\w+)*\.?", text) and not _FUSED.fullmatch(text):
        return [text]
    pieces = _PENN_MARK.sub(r" \g<0> ", text.translate(STRAIGHT_QUOTES))
    for cut in _PENN_CUTS:
        pieces = re.sub(cut, r"\g<0> ", pieces)
    pieces = _FUSED.sub(lambda fused: f" {fused[0][:3]} {fused[0][3:]} ", pieces)
    characters = iter(text)
    return ["".join(islice(characters, len(piece))) for piece in pieces.split()]
