"""Vectors for words: from a GloVe or word2vec file, or in context from a pretrained encoder."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, read_lines
from ccgctx._util.progress import Progress
from ccgctx.feedback.data import Example
from ccgctx.feedback.tokens import Form, tokenize
from ccgctx.words.encoder import Encoder
from ccgctx.words.vectors import Pretrained, encode_text

MAX_VECTOR_SIZE = 2_048
_KEPT_TEXTS = 50_000
_ENCODED_AT_ONCE = 256

Vectors = Mapping[str, NDArray[np.float32]]


class RequestVectors:
    """A pretrained encoder that reads each utterance and mention once, for both parsers."""

    def __init__(self, pretrained: Pretrained) -> None:
        self.pretrained = pretrained
        self.width = len(pretrained.mean)
        self._kept: dict[Form, NDArray[np.int8]] = {}

    @classmethod
    def fitted(
        cls, encoder: Encoder, examples: Sequence[Example], progress: Progress | None
    ) -> "RequestVectors":
        """With vectors that are standardised over these examples."""
        texts = _texts(examples)
        with ThreadPoolExecutor(1) as pool:
            pretrained, file = encode_text(encoder, texts, pool, 1, progress or (lambda *_: None))
        fitted = cls(pretrained)
        with closing(file):
            fitted._keep(texts, file[0 : file.shape[0]])
        return fitted

    def prepare(self, examples: Iterable[Example], progress: Progress | None = None) -> None:
        """Encode these in batches, which is far faster than one by one."""
        if len(self._kept) > _KEPT_TEXTS:
            self._kept.clear()
        texts = sorted((text for text in _texts(examples) if text not in self._kept), key=len)
        for start in range(0, len(texts), _ENCODED_AT_ONCE):
            some = texts[start : start + _ENCODED_AT_ONCE]
            self._keep(some, self.pretrained.vectors(some))
            if progress:
                progress("encoding", start + len(some), len(texts), "")

    def _keep(self, texts: list[Form], vectors: NDArray[np.int8]) -> None:
        ends = np.cumsum([len(text) for text in texts])
        self._kept.update(zip(texts, np.split(vectors, ends[:-1]), strict=True))

    def of(self, example: Example) -> NDArray[np.int8]:
        """A row for each token of the request. The marker after each text gets zeros."""
        self.prepare([example])
        marker = np.zeros((1, self.width), np.int8)
        texts = (example.utterance, *(mention.text for mention in example.mentions))
        rows = [self._kept.get(tokenize(text), marker[:0]) for text in texts]
        return np.concatenate([part for some in rows for part in (some, marker)])


def _texts(examples: Iterable[Example]) -> list[Form]:
    texts = (t for row in examples for t in (row.utterance, *(m.text for m in row.mentions)))
    return list(dict.fromkeys(filter(None, map(tokenize, texts))))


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
