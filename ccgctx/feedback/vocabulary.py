"""What a parser reads and writes, and the numbers that stand for it."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ccgctx.feedback.data import Example
from ccgctx.feedback.settings import Settings
from ccgctx.feedback.tokens import CLOSER_OF, END, Form, kind_of, name_words, tokenize

UNKNOWN = 0
_STOP, _CONFIRMED = "<stop>", "<confirmed>"
# The parts of an input. The first two are the request, and share an encoder; zero is padding.
UTTERANCE, MENTIONS, FEEDBACK, PREDICTED = PARTS = (1, 2, 3, 4)
# The columns of a token's description. `AFFIXES` and `STEMS` are each the first of three.
OUTPUT, WORD, SHAPE, KIND, PART, RECURS, NAME, AFFIXES, STEMS = *range(8), 10
_CACHED_TOKENS = 100_000


class Reading(NamedTuple):
    """An example as tokens. Markers stand in angle brackets, and are never copied."""

    request: Form
    """The utterance and each mention, each followed by a marker."""
    feedback: Form = ()
    predicted: Form = ()
    confirmed: bool = False
    vectors: NDArray[np.int8] | None = None
    """From a pretrained encoder, for each token of the request."""

    @classmethod
    def of(cls, example: Example) -> "Reading":
        mentions = (t for m in example.mentions for t in (*tokenize(m.text), f"<type {m.type}>"))
        request = (*tokenize(example.utterance), _STOP, *mentions)
        said = tokenize(example.feedback), tokenize(example.predicted)
        return cls(request, *said, example.confirmed)

    @property
    def utterance(self) -> Form:
        return tuple(takewhile(_STOP.__ne__, self.request))

    def parts(self, parts: Sequence[int]) -> dict[int, Form]:
        cut = self.request.index(_STOP) + 1
        feedback = (*self.feedback, _CONFIRMED if self.confirmed else _STOP)
        tokens = self.request[:cut], self.request[cut:], feedback, self.predicted
        return dict(zip(parts, tokens, strict=False))

    def spliced(self, span: range, other: "Reading", new: range) -> "Reading":
        """With a span of the request replaced by one of another's, vectors and all."""
        before, middle, after = (
            slice(span.start),
            slice(new.start, new.stop),
            slice(span.stop, None),
        )
        request = self.request[before] + other.request[middle] + self.request[after]
        if self.vectors is None or other.vectors is None:
            return self._replace(request=request)
        vectors = np.concatenate([self.vectors[before], other.vectors[middle], self.vectors[after]])
        return self._replace(request=request, vectors=vectors)


def is_marker(token: str) -> bool:
    return token in (_STOP, _CONFIRMED) or token.startswith("<type ")


class Vocabulary:
    """Words have embeddings, whatever their case. Symbols can be written without copying."""

    def __init__(
        self, counts: Mapping[str, int] | None = None, symbols: Iterable[str] = (END,)
    ) -> None:
        self.counts = dict(counts or {"": 0, END: 0})
        self.words = {word: number for number, word in enumerate(self.counts)}
        self.symbols = {symbol: number for number, symbol in enumerate(symbols)}
        names = dict.fromkeys(word for symbol in self.symbols for word in name_words(symbol))
        self.names = {word: number for number, word in enumerate(["", *names])}

    def extended(
        self,
        examples: Iterable[Example],
        parts: Sequence[int],
        notation: frozenset[str] = frozenset(),
        most_symbols: int | None = None,
    ) -> "Vocabulary":
        """Counts from these examples, and their new words and symbols after the old ones.

        A token of the `notation` is a symbol even where it could be copied.
        """
        counts = Counter(dict.fromkeys(self.counts, 0))
        uses: Counter[str] = Counter()
        for example in examples:
            reading, form = Reading.of(example), tokenize(example.parse or example.predicted)
            # A log's parse may hold a value from a correction, which is no symbol for that.
            is_logged = bool(notation) and not example.parse
            written = [t for t in form if t in notation or not (is_logged or t in reading.request)]
            tokens = [token for part in reading.parts(parts).values() for token in part]
            # Whatever can be opened must be closable, or decoding could reach a dead end.
            written += [CLOSER_OF[token] for token in form if token in CLOSER_OF]
            uses.update(dict.fromkeys(written, 1))
            counts.update(dict.fromkeys(map(str.casefold, [*tokens, *written, END]), 1))
        common = {*dict(uses.most_common(most_symbols)), *CLOSER_OF.values()}
        return Vocabulary(
            counts, dict.fromkeys([*self.symbols, *filter(common.__contains__, uses)])
        )

    def with_words(self, words: Iterable[str]) -> "Vocabulary":
        counts = Counter(self.counts)
        counts.update(map(str.casefold, words))
        return Vocabulary(counts, self.symbols)

    def kind(self, token: str) -> int:
        cannot_close = token in CLOSER_OF and CLOSER_OF[token] not in self.symbols
        return 0 if is_marker(token) or cannot_close else kind_of(token)


@lru_cache(maxsize=1 << 16)
def shape_of(token: str) -> int:
    """A hash of the pattern of capitals and digits, which is all that an unknown word shows."""
    pattern = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in token
    )
    return zlib.crc32(re.sub(r"(x)x+|(XX)X+", r"\1\2", pattern).encode())


@dataclass(frozen=True)
class Source:
    """One example as numbers. Tokens that the vocabulary lacks are numbered past its end."""

    reading: Reading
    tokens: tuple[Form, ...]
    """For each encoder, what it reads."""
    columns: tuple[NDArray[np.int64], ...]
    """For each encoder, shape (tokens, columns)."""
    descriptions: dict[str, tuple[int, int, int]]
    """Each input token's OUTPUT, WORD and SHAPE."""
    copies: list[str]
    """The tokens that only copying can write, in the order of their OUTPUT numbers."""

    @cached_property
    def said(self) -> set[str]:
        """The user's own tokens, of those that this parser reads."""
        return {*self.reading.request, *self.reading.feedback} & self.descriptions.keys()


class Numbering:
    """Turns what one parser reads into its `Source`."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings, reads_feedback: bool) -> None:
        self.vocabulary, self.settings = vocabulary, settings
        self.parts = PARTS[: 3 + settings.show_predicted if reads_feedback else 2]
        said = self.parts[2:]
        by_encoder = [(part,) for part in said] if settings.has_cursors else [said]
        self.groups = [group for group in (self.parts[:2], *by_encoder) if group]
        stems = dict.fromkeys(s for symbol in vocabulary.symbols for s in self.stems_of(symbol))
        self.stems = {stem: number for number, stem in enumerate(["", *stems])}
        self._fixed = lru_cache(_CACHED_TOKENS)(self._fixed_columns)

    def stems_of(self, token: str) -> list[str]:
        """The starts of a name's words, by which "cities" in a correction finds `city_name`."""
        words = () if is_marker(token) else name_words(token)
        plain = (re.sub(r"(?<=..)(ies|y|es|e|s)$", "", word) for word in words)
        return [word[: self.settings.stem_length] for word in plain]

    def _fixed_columns(self, token: str) -> tuple[int, int, int, tuple[int, ...], frozenset[str]]:
        """A token's SHAPE, KIND and NAME, its columns from AFFIXES on, and its words."""
        vocabulary, folded = self.vocabulary, token.casefold()
        stems = self.stems_of(token)
        numbers = [self.stems.get(s) or len(self.stems) + zlib.crc32(s.encode()) for s in stems]
        size = self.settings.affix_length
        affixes = f"{token[:size]}-", f"-{folded[-size:]}", f"--{folded[1 - size :]}"
        words = frozenset(stems if self.settings.has_cursors else name_words(token))
        last = (*(zlib.crc32(affix.encode()) for affix in affixes), *(*numbers, 0, 0, 0)[:3])
        return shape_of(token), vocabulary.kind(token), vocabulary.names.get(folded, 0), last, words

    def source(self, reading: Reading) -> Source:
        read, symbols, words = (
            reading.parts(self.parts),
            self.vocabulary.symbols,
            self.vocabulary.words,
        )
        if PREDICTED in read and self.settings.has_cursors:
            read[PREDICTED] += (_STOP,)
        fixed = {token: self._fixed(token) for tokens in read.values() for token in tokens}
        copies = [token for token in fixed if token not in symbols]
        outputs = {token: number for number, token in enumerate(copies, len(symbols))}
        new_words: dict[str, int] = {}
        descriptions = {
            token: (
                outputs[token] if token in outputs else symbols[token],
                words.get(folded := token.casefold())
                or new_words.setdefault(folded, len(words) + len(new_words)),
                columns[0],
            )
            for token, columns in fixed.items()
        }
        said = [
            (1 << (part - 1), frozenset().union(*[fixed[token][4] for token in tokens]))
            for part, tokens in read.items()
            if tokens
        ]

        def rows(part: int) -> Iterable[tuple[int, ...]]:
            others = [(bit, found) for bit, found in said if bit != 1 << (part - 1)]
            for token in read[part]:
                _, kind, name, last, own = fixed[token]
                recurs = 0  # one bit for each other part that has a word of this token
                for bit, found in others:
                    if kind and not own.isdisjoint(found):
                        recurs |= bit
                yield (*descriptions[token], kind, part, recurs, name, *last)

        return Source(
            reading,
            tuple(sum((read[part] for part in group), ()) for group in self.groups),
            tuple(
                np.array([row for part in group for row in rows(part)], dtype=np.int64)
                for group in self.groups
            ),
            descriptions,
            copies,
        )
