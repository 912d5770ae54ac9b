"""A trained parser: parse, save, load."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import cached_property

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx._util.limits import MAX_NBEST
from ccgctx._util.threads import thread_count, thread_pool
from ccgctx.decode.decoder import Decoder
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.model import Model
from ccgctx.report import Report
from ccgctx.settings import Settings
from ccgctx.text.analysis import Analysis
from ccgctx.text.inputs import Numbered, RawSentence, check_length, numbered, tokens_of
from ccgctx.text.tokenize import Tokenizer

_BATCH_TOKENS = 2_000


class Parser:
    """A sentence is a string to tokenise or a list of tokens. Parsing never changes the model."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.decoder = Decoder(model)

    @classmethod
    def load(cls, path: StrPath) -> Parser:
        return cls(Model.load(path))

    def save(self, path: StrPath) -> None:
        self.model.save(path)

    def __reduce__(self) -> tuple[type[Parser], tuple[Model]]:
        return Parser, (self.model,)

    @property
    def settings(self) -> Settings:
        return self.model.settings

    @property
    def report(self) -> Report:
        return self.model.report

    @property
    def dictionary(self) -> Dictionary:
        return self.model.vocabulary.dictionary

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.dictionary)

    def tokens(self, sentence: RawSentence, line: int | None = None) -> list[str]:
        # Text that is split already should not pay for building the tokenizer.
        return tokens_of(sentence, lambda text: self.tokenizer(text), line)

    def parse(self, sentence: RawSentence) -> Analysis:
        return self.nbest(sentence, 1)[0]

    def nbest(self, sentence: RawSentence, count: int) -> list[Analysis]:
        """Up to `count` analyses that differ in supertags or heads. The first is `parse`'s."""
        tokens = self.tokens(sentence)
        check_length(tokens)
        return self._parse_batch([(1, tokens)], count)

    def parse_many(
        self, sentences: Iterable[RawSentence], threads: int | None = None, nbest: int = 1
    ) -> Iterator[Analysis]:
        """Analyses in order, named by line or place; only a few batches are held at a time."""
        lines = ((line, self.tokens(sentence, line)) for line, sentence in numbered(sentences))
        pending: deque[Future[list[Analysis]]] = deque()
        ahead = 2 * thread_count(threads)
        failure = None
        with thread_pool(threads) as pool:
            try:
                for batch in _batches(lines):
                    pending.append(pool.submit(self._parse_batch, batch, nbest))
                    if len(pending) > ahead:
                        yield from pending.popleft().result()
            except InputError as error:
                failure = error  # what came before the bad line is still delivered
            for future in pending:
                yield from future.result()
        if failure:
            raise failure

    def _parse_batch(self, batch: Sequence[Numbered], nbest: int) -> list[Analysis]:
        if not 1 <= nbest <= MAX_NBEST:
            raise InputError(f"nbest must be between 1 and {MAX_NBEST:,}")
        parses = self.decoder([tokens for _, tokens in batch], nbest)
        return [
            Analysis(parse.derivation, str(number), parse.score, parse.fallback, rank)
            for (number, _), ranked in zip(batch, parses, strict=True)
            for rank, parse in enumerate(ranked, 1)
        ]


def _batches(sentences: Iterable[Numbered]) -> Iterator[list[Numbered]]:
    batch: list[Numbered] = []
    size = 0
    try:
        for number, tokens in sentences:
            check_length(tokens, number)
            batch.append((number, tokens))
            size += len(tokens)
            if size >= _BATCH_TOKENS:
                yield batch
                batch, size = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
