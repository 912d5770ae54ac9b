"""A pretrained encoder's vectors as the networks take them: standardised, a byte a number."""

from __future__ import annotations

import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ccgctx._util.errors import InputError
from ccgctx._util.progress import Progress
from ccgctx._util.sparse import offsets
from ccgctx._util.threads import lazy_map
from ccgctx.words.encoder import Encoder, EncoderRecord

STEPS_PER_DEVIATION = 32
_CHUNK_TOKENS = 2_000


@dataclass
class Pretrained:
    """A model's encoder, which is loaded when first needed."""

    BATCH_TOKENS: ClassVar[int] = 8_000
    """Among so many, enough sentences are of one length to keep the encoder busy."""

    record: EncoderRecord
    mean: NDArray[np.float32]
    scale: NDArray[np.float32]
    device: str = "cpu"
    encoder: Encoder | None = None
    _loading: threading.Lock = field(default_factory=threading.Lock)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pretrained, (self.record, self.mean, self.scale, self.device)

    def vectors(self, sentences: Sequence[Sequence[str]]) -> NDArray[np.int8]:
        with self._loading:
            self.encoder = self.encoder or Encoder(self.record.name, self.device, like=self.record)
        return self.standardised(self.encoder.encode(sentences))

    def standardised(self, vectors: NDArray[np.floating]) -> NDArray[np.int8]:
        scaled = (vectors.astype(np.float32, copy=False) - self.mean) * self.scale
        return np.asarray(scaled.round().clip(-127, 127), dtype=np.int8)


class VectorFile:
    """Rows of numbers in a temporary file, so that a large text's need not fit in memory."""

    def __init__(self, width: int, dtype: type) -> None:
        self.shape, self._dtype = (0, width), np.dtype(dtype)
        self._file, self._lock = tempfile.TemporaryFile(), threading.Lock()  # noqa: SIM115

    def close(self) -> None:
        self._file.close()

    def append(self, rows: NDArray[Any]) -> None:
        try:
            self._file.write(rows.astype(self._dtype).tobytes())
        except OSError as error:
            reason = (
                f"cannot keep the encoder's vectors: {error.strerror}; set TMPDIR to another folder"
            )
            raise InputError(reason, tempfile.gettempdir()) from error
        self.shape = self.shape[0] + len(rows), self.shape[1]

    def converted(self, convert: Callable[[NDArray[Any]], NDArray[np.int8]]) -> VectorFile:
        """A new file, written a chunk at a time. This one is closed."""
        converted = VectorFile(self.shape[1], np.int8)
        for first in range(0, self.shape[0], _CHUNK_TOKENS):
            converted.append(convert(self[first : first + _CHUNK_TOKENS]))
        self.close()
        return converted

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> NDArray[Any]:
        if isinstance(rows, slice):
            return self._read(rows.start, min(rows.stop, self.shape[0]))
        found = np.empty((len(rows), self.shape[1]), dtype=self._dtype)
        chunks = rows // _CHUNK_TOKENS
        for chunk in np.unique(chunks).tolist():
            first, wanted = chunk * _CHUNK_TOKENS, chunks == chunk
            found[wanted] = self[first : first + _CHUNK_TOKENS][rows[wanted] - first]
        return found

    def _read(self, first: int, stop: int) -> NDArray[Any]:
        row_bytes = self.shape[1] * self._dtype.itemsize
        with self._lock:
            self._file.seek(first * row_bytes)
            data = self._file.read((stop - first) * row_bytes)
        return np.frombuffer(data, self._dtype).reshape(stop - first, self.shape[1])


def encode_text(
    encoder: Encoder, sentences: Sequence[Sequence[str]], pool: Executor, ahead: int, show: Progress
) -> tuple[Pretrained, VectorFile]:
    """Every token's vector, standardised over this text. The caller closes the file."""
    token_start = offsets([len(sentence) for sentence in sentences])
    tokens = int(token_start[-1])
    firsts = np.searchsorted(token_start, range(0, tokens, Pretrained.BATCH_TOKENS))
    cuts = {*firsts.tolist(), len(sentences)}
    chunks = (sentences[first:stop] for first, stop in pairwise(sorted(cuts)))
    sums = np.zeros((2, encoder.width))
    with closing(VectorFile(encoder.width, np.float16)) as plain:
        show("encoding", 0, tokens, "")
        for vectors in lazy_map(pool, encoder.encode, chunks, ahead):
            plain.append(vectors)
            sums += vectors.sum(axis=0, dtype=float), np.square(vectors).sum(axis=0, dtype=float)
            show("encoding", plain.shape[0], tokens, "")
        mean, mean_square = sums / tokens
        scale = STEPS_PER_DEVIATION / np.sqrt(np.maximum(mean_square - mean**2, 1e-6))
        mean, scale = mean.astype(np.float32), scale.astype(np.float32)
        pretrained = Pretrained(encoder.record, mean, scale, encoder=encoder)
        return pretrained, plain.converted(pretrained.standardised)
