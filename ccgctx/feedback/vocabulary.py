"""What a parser reads and writes, and the numbers that stand for it."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, read_lines
from ccgctx.feedback.data import Example
from ccgctx.feedback.tokens import CLOSER_OF, END, Form, kind_of, name_words, tokenize

UNKNOWN = 0
_STOP, _CONFIRMED = "<stop>", "<confirmed>"
MAX_VECTOR_SIZE = 2_048
# The parts of an input. The first two go to the first encoder; zero is padding.
UTTERANCE, MENTIONS, FEEDBACK, PREDICTED = PARTS = (1, 2, 3, 4)
# The columns of a token's description.
OUTPUT, WORD, SHAPE, KIND, PART, RECURS, NAME = range(7)

Vectors = Mapping[str, NDArray[np.float32]]


def parts_of(example: Example, parts: Sequence[int]) -> dict[int, Form]:
    """The tokens of the named parts. Markers stand in angle brackets, and are never copied.

    The first encoder's input ends in a marker, so no run of words spans the two encoders.
    """
    mentions = [(*tokenize(m.text), f"<type {m.type}>") for m in example.mentions]
    tokens = {
        UTTERANCE: (*tokenize(example.utterance), _STOP),
        MENTIONS: tuple(token for mention in mentions for token in mention),
        FEEDBACK: (*tokenize(example.feedback), _CONFIRMED if example.confirmed else _STOP),
        PREDICTED: tokenize(example.predicted),
    }
    return {part: tokens[part] for part in parts}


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

    def extended(self, examples: Iterable[Example], parts: Sequence[int]) -> "Vocabulary":
        """Counts from these examples, and their new words and symbols after the old ones."""
        counts = Counter(dict.fromkeys(self.counts, 0))
        symbols = dict.fromkeys(self.symbols)
        for example in examples:
            read = parts_of(example, parts)
            form = tokenize(example.parse or example.predicted)
            copyable = {*read[UTTERANCE], *read[MENTIONS]}
            written = [token for token in form if token not in copyable]
            tokens = [token for part in read.values() for token in part]
            # Whatever can be opened must be closable, or decoding could reach a dead end.
            written += [CLOSER_OF[token] for token in form if token in CLOSER_OF]
            symbols.update(dict.fromkeys(written))
            counts.update(dict.fromkeys(map(str.casefold, [*tokens, *written, END]), 1))
        return Vocabulary(counts, symbols)

    def kind(self, token: str) -> int:
        is_marker = token in (_STOP, _CONFIRMED) or token.startswith("<type ")
        cannot_close = token in CLOSER_OF and CLOSER_OF[token] not in self.symbols
        return 0 if is_marker or cannot_close else kind_of(token)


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

    tokens: tuple[Form, ...]
    """For each encoder, what it reads."""
    columns: tuple[NDArray[np.int64], ...]
    """For each encoder, shape (tokens, 7)."""
    descriptions: dict[str, tuple[int, int, int]]
    """Each input token's OUTPUT, WORD and SHAPE."""
    copies: list[str]
    """The tokens that only copying can write, in the order of their OUTPUT numbers."""


def encode_source(example: Example, parts: Sequence[int], vocabulary: Vocabulary) -> Source:
    read = parts_of(example, parts)
    copies: dict[str, int] = {}
    new_words: dict[str, int] = {}

    def number(token: str, known: dict[str, int], new: dict[str, int]) -> int:
        return known[token] if token in known else len(known) + new.setdefault(token, len(new))

    descriptions = {
        token: (
            number(token, vocabulary.symbols, copies),
            number(token.casefold(), vocabulary.words, new_words),
            shape_of(token),
        )
        for tokens in read.values()
        for token in tokens
    }
    said = {part: {w for t in tokens for w in name_words(t)} for part, tokens in read.items()}

    def recurs(token: str, part: int) -> int:
        """One bit for each other part that has a word of this token."""
        words = name_words(token) if vocabulary.kind(token) else ()
        return sum(1 << (p - 1) for p in parts if p != part and not said[p].isdisjoint(words))

    groups = [group for group in (parts[:2], parts[2:]) if group]
    columns = [
        [
            (
                *descriptions[token],
                vocabulary.kind(token),
                part,
                recurs(token, part),
                vocabulary.names.get(token.casefold(), 0),
            )
            for part in group
            for token in read[part]
        ]
        for group in groups
    ]
    return Source(
        tuple(tuple(token for part in group for token in read[part]) for group in groups),
        tuple(np.array(rows, dtype=np.int64) for rows in columns),
        descriptions,
        list(copies),
    )


def read_vectors(path: StrPath, words: Collection[str]) -> Vectors:
    """The vectors of these words from a GloVe or word2vec text file; of two cases, the first."""
    vectors: dict[str, NDArray[np.float32]] = {}
    size = 0
    for number, line in read_lines(path):
        fields = line.split()
        if not fields or (number == 1 and len(fields) == 2 and line.replace(" ", "").isdigit()):
            continue
        size = size or len(fields) - 1
        if not 0 < size <= MAX_VECTOR_SIZE:
            raise InputError(f"expected a word and 1 to {MAX_VECTOR_SIZE:,} numbers", path, number)
        word = " ".join(fields[:-size]).casefold()  # GloVe has a few words with spaces
        if word in vectors or (word and word not in words):
            continue
        try:
            vector = np.array(fields[-size:], dtype=np.float32)
        except ValueError as error:
            raise InputError(f"expected a word and {size} numbers", path, number) from error
        if len(vector) != size or not np.isfinite(vector).all():
            raise InputError(f"expected a word and {size} finite numbers", path, number)
        vectors[word] = vector
    if not vectors:
        raise InputError("no vector for any word of the training data", path)
    return vectors
