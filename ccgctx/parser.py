"""A trained parser: parse, save, load."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx._util.limits import MAX_NBEST
from ccgctx._util.threads import lazy_map, thread_count, thread_pool
from ccgctx.decode.decoder import Decoder
from ccgctx.decode.supertags import supertag_probabilities
from ccgctx.grammar.category import Category, parse_category
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.model.file import load_model, save_model
from ccgctx.model.report import Report
from ccgctx.model.trained import Model
from ccgctx.settings import Settings
from ccgctx.text.analysis import Analysis
from ccgctx.text.inputs import RawSentence, as_sentence, as_sentences, check_length
from ccgctx.text.sentence import Sentence
from ccgctx.text.tokenize import Tokenizer

Roots = Iterable[Category | str] | Category | str

_BATCH_TOKENS = 3_000


class Parser:
    """A sentence is a string to tokenise or a list of tokens. Parsing never changes the model.

    `roots`, if any are given, are the only categories that a whole sentence may have.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._decoder_for = lru_cache(maxsize=8)(partial(Decoder, model))

    @classmethod
    def load(cls, path: StrPath, device: str = "cpu") -> Parser:
        """`device` is where a pretrained encoder runs, if the model has one."""
        return cls(load_model(path, device))

    def save(self, path: StrPath) -> None:
        save_model(self.model, path)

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
        return Tokenizer(self.dictionary, self.model.fusions)

    def sentence(self, given: RawSentence) -> Sentence:
        return as_sentence(given, self.split)

    def split(self, text: str) -> list[str]:
        # Text that is split already should not pay for building the tokenizer.
        return self.tokenizer(text)

    def decoder(self, roots: Roots = ()) -> Decoder:
        given = [roots] if isinstance(roots, Category | str) else roots
        return self._decoder_for(tuple(parse_category(str(root)) for root in given))

    def parse(self, sentence: RawSentence, *, roots: Roots = ()) -> Analysis:
        return self.nbest(sentence, 1, roots=roots)[0]

    def supertags(self, sentence: RawSentence) -> list[dict[Category, float]]:
        """Each token's likely supertags and their probabilities in this sentence, best first."""
        sentence = self.sentence(sentence)
        check_length(sentence)
        return supertag_probabilities(self.decoder(), sentence)

    def nbest(self, sentence: RawSentence, count: int, *, roots: Roots = ()) -> list[Analysis]:
        """Up to `count` analyses that differ in supertags or heads. The first is `parse`'s."""
        sentence = self.sentence(sentence)
        check_length(sentence)
        return _parse_batch(self.decoder(roots), [sentence], count)

    def parse_many(
        self,
        sentences: Iterable[RawSentence],
        threads: int | None = None,
        nbest: int = 1,
        *,
        roots: Roots = (),
    ) -> Iterator[Analysis]:
        """Analyses in order, named by line or place; only a few batches are held at a time."""
        parse = partial(_parse_batch, self.decoder(roots), nbest=nbest)
        tokens = self.model.pretrained.BATCH_TOKENS if self.model.pretrained else _BATCH_TOKENS
        tokens //= max(nbest // 10, 1)  # so that a batch takes about as long
        batches = _batches(as_sentences(sentences, self.split), tokens)
        with thread_pool(threads) as pool:
            for analyses in lazy_map(pool, parse, batches, ahead=2 * thread_count(threads)):
                yield from analyses


def _parse_batch(decoder: Decoder, batch: Sequence[Sentence], nbest: int) -> list[Analysis]:
    if not 1 <= nbest <= MAX_NBEST:
        raise InputError(f"nbest must be between 1 and {MAX_NBEST:,}")
    return [analysis for ranked in decoder(batch, nbest) for analysis in ranked]


def _batches(sentences: Iterable[Sentence], tokens: int) -> Iterator[list[Sentence]]:
    batch: list[Sentence] = []
    size = 0
    try:
        for sentence in sentences:
            check_length(sentence)
            batch.append(sentence)
            size += len(sentence.words)
            if size >= tokens:
                yield batch
                batch, size = [], 0
    except InputError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
