"""A network with its vocabulary: sampling, scoring and beam search, all in batches."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ccgctx.feedback.data import Example
from ccgctx.feedback.inference import Scored
from ccgctx.feedback.networks.cursors import CursorNetwork
from ccgctx.feedback.networks.links import LinkedNetwork
from ccgctx.feedback.networks.paper import IMPOSSIBLE, Memory, Network, State
from ccgctx.feedback.notation import NOT_COPIED, Notation, Place
from ccgctx.feedback.settings import Settings
from ccgctx.feedback.slots import differ_in_order_only
from ccgctx.feedback.strings import restore_strings
from ccgctx.feedback.tokens import END, KINDS, QUOTE_MARKS, Form, Stack, allowed_kinds, push
from ccgctx.feedback.vocabulary import (
    OUTPUT,
    UNKNOWN,
    Numbering,
    Reading,
    Source,
    Vocabulary,
    shape_of,
)
from ccgctx.feedback.word_vectors import RequestVectors, Vectors

# These bound memory, however many examples a caller passes.
_SCORED_AT_ONCE = 96
_PREFIXES_AT_ONCE = 8_192
_NUMBERS_AT_ONCE = 1 << 27
_CACHED_SOURCES = 20_000


class Forced(NamedTuple):
    """What the network does when it is made to write given forms."""

    steps: Tensor
    """Shape (rows, steps): each token's log probability, and zero past the end."""
    attention: Tensor
    request: Memory


def build_network(numbering: Numbering, encoder: RequestVectors | None) -> Network:
    settings = numbering.settings
    hinted = CursorNetwork if settings.cursors else LinkedNetwork
    return (hinted if settings.link_tokens else Network)(numbering, encoder.width if encoder else 0)


class NeuralParser:
    """The task parser or, with `reads_feedback`, the feedback parser."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        settings: Settings,
        notation: Notation,
        encoder: RequestVectors | None = None,
        *,
        reads_feedback: bool = False,
        device: torch.device | str = "cpu",
    ) -> None:
        self.vocabulary, self.settings, self.notation = vocabulary, settings, notation
        self.encoder, self.reads_feedback, self.device = encoder, reads_feedback, device
        self.numbering = Numbering(vocabulary, settings, reads_feedback)
        self.network = build_network(self.numbering, encoder).to(device).eval()
        self.symbols = list(vocabulary.symbols)
        self._descriptions = {
            symbol: (number, vocabulary.words[symbol.casefold()], shape_of(symbol))
            for symbol, number in vocabulary.symbols.items()
        }
        self._sources: dict[Example, Source] = {}

    def extended(
        self,
        examples: Sequence[Example],
        notation: Notation,
        vectors: Vectors | None = None,
        words: Sequence[str] = (),
        *,
        reads_feedback: bool = False,
    ) -> "NeuralParser":
        """A copy that also has these `words`, and the words and symbols of these examples."""
        settings, reads_feedback = self.settings, reads_feedback or self.reads_feedback
        parts = Numbering(Vocabulary(), settings, reads_feedback).parts
        symbols = notation.symbols if settings.has_cursors else frozenset()
        vocabulary = self.vocabulary.extended(examples, parts, symbols, settings.most_symbols)
        parser = NeuralParser(
            vocabulary.with_words(words),
            settings,
            notation,
            self.encoder,
            reads_feedback=reads_feedback,
            device=self.device,
        )
        weights, known = parser.network.state_dict(), len(self.vocabulary.words)
        if any(self.vocabulary.counts.values()):
            # What was learned about unknown words is the best first guess at a new one.
            weights["words.weight"][known:] = self.network.words.weight.detach()[UNKNOWN]
            weights["generate.weight"].zero_()
            for name, learned in self.network.state_dict().items():
                weights[name][tuple(map(slice, learned.shape))] = learned
        for word, number in parser.vocabulary.words.items():
            if vectors and number >= known and word in vectors:
                weights["words.weight"][number] = self.tensor(vectors[word])
        return parser

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def sources(self, examples: Sequence[Example]) -> list[Source]:
        if len(self._sources) > _CACHED_SOURCES:
            self._sources.clear()
        new = {row: self.notation.restyled(row) for row in examples if row not in self._sources}
        if self.encoder:
            self.encoder.prepare(new.values())
        for typed, example in new.items():
            vectors = self.encoder.of(example) if self.encoder else None
            reading = Reading.of(example)._replace(vectors=vectors)
            self._sources[typed] = self.numbering.source(reading)
        return [self._sources[example] for example in examples]

    def describe(self, source: Source, token: str) -> tuple[int, int, int]:
        unwritable = NOT_COPIED, UNKNOWN, 0
        return source.descriptions.get(token) or self._descriptions.get(token, unwritable)

    def inputs(self, sources: Sequence[Source]) -> tuple[list[Tensor], Tensor | None]:
        by_encoder = zip(*(source.columns for source in sources), strict=True)
        vectors = [s.reading.vectors for s in sources if s.reading.vectors is not None]
        columns = [self.tensor(pad(columns)) for columns in by_encoder]
        return columns, self.tensor(pad(vectors)) if vectors else None

    def force(self, sources: Sequence[Source], forms: Sequence[Form]) -> Forced:
        described = [
            np.array([self.describe(source, token) for token in (END, *form, END)])
            for source, form in zip(sources, forms, strict=True)
        ]
        limit = self.settings.max_form_tokens
        allowed = pad([_allowed_along(form, limit) for form in forms])
        tokens, (inputs, vectors) = self.tensor(pad(described)), self.inputs(sources)
        if self.network.training:
            self.network.hide_words(tokens, *inputs)
        memories, state = self.network.encode(inputs, vectors)
        routes, attention, _ = self.network.decode(
            memories, state, tokens[:, :-1], self.tensor(allowed)
        )
        steps = self.network.log_probabilities(memories, routes, tokens[:, 1:, OUTPUT])
        past_end = np.arange(steps.shape[1]) > np.array([len(form) for form in forms])[:, None]
        # A step that allows nothing would otherwise spread its probability over barred routes.
        steps = steps.masked_fill(self.tensor(allowed.sum(-1) == 0), IMPOSSIBLE)
        return Forced(steps.masked_fill(self.tensor(past_end), 0), attention, memories[0])

    @torch.inference_mode()
    def score(self, examples: Sequence[Example], forms: Sequence[Form]) -> NDArray[np.float64]:
        """The log probability of each form given the example beside it; -inf if impossible."""
        scores = np.empty(len(forms))
        order = np.argsort([len(form) for form in forms], kind="stable")
        for start in range(0, len(order), _SCORED_AT_ONCE):
            rows = order[start : start + _SCORED_AT_ONCE]
            sources = self.sources([examples[row] for row in rows])
            found = self.force(sources, [forms[row] for row in rows])
            scores[rows] = found.steps.sum(1).cpu().numpy()
        return np.where(scores < IMPOSSIBLE / 2, -np.inf, scores)

    @torch.inference_mode()
    def attention(self, example: Example, form: Form) -> NDArray[np.float32]:
        """Shape (tokens of the form, tokens of all inputs). It sums to one for each encoder."""
        return self.force(self.sources([example]), [form]).attention[0, :-1].cpu().numpy()

    def is_well_formed(self, example: Example, form: Form) -> bool:
        return self.notation.admits(form, self.sources([example])[0].said)

    def finished(self, example: Example, form: Form) -> Form:
        """The form that a user is shown, whose strings have their spacing and escapes."""
        if QUOTE_MARKS.isdisjoint(self.notation.symbols.intersection(form)):
            return form
        said = [example.feedback] * self.reads_feedback + [example.utterance]
        said += [mention.text for mention in example.mentions]
        return restore_strings(form, said, escapes=self.notation.escapes)

    def is_among(self, example: Example, form: Form, others: Collection[Form]) -> bool:
        """Whether a user would take the form for one of the others."""
        if not others:
            return False
        words, shown = self.sources([example])[0].reading.request, self.finished(example, form)
        return any(differ_in_order_only(self.notation, words, shown, other) for other in others)

    def _frontiers(self, examples: Sequence[Example], width: int) -> Iterator["_Frontier"]:
        """Batches of examples, which are smaller where requests are long or symbols many."""
        prefixes = max(width, 32)
        most = max(_PREFIXES_AT_ONCE // prefixes, 1)
        for start in range(0, len(examples), most):
            some = examples[start : start + most]
            longest = max(sum(map(len, source.tokens)) for source in self.sources(some))
            size = max(_NUMBERS_AT_ONCE // (prefixes * longest * (longest + len(self.symbols))), 1)
            yield from (_Frontier(self, some[i : i + size]) for i in range(0, len(some), size))

    @torch.inference_mode()
    def sample(
        self, examples: Sequence[Example], count: int, rng: np.random.Generator
    ) -> list[list[Scored]]:
        """For each example, `count` independent draws.

        Draws that agree so far share one decoder state, so a confident parser samples cheaply.
        """
        samples = []
        for frontier in self._frontiers(examples, count):
            draws = np.full(len(frontier.rows), count)
            while len(draws):
                probabilities = frontier.next_tokens()
                chosen, draws = np.unique(_draw(probabilities, draws, rng), return_counts=True)
                parents, tokens = np.divmod(chosen, probabilities.shape[1])
                draws = draws[frontier.advance(parents, tokens, draws)]
            # Sharing has put equal draws side by side.
            samples += [[found[i] for i in rng.permutation(count)] for found in frontier.finished]
        return samples

    def search(
        self,
        examples: Sequence[Example],
        count: int = 1,
        width: int | None = None,
        barred: Sequence[Collection[Form]] = (),
    ) -> list[list[Scored]]:
        """For each example, up to `count` forms found by beam search, the likeliest first.

        They are well-formed, and none is among the example's `barred` forms.
        """
        width = max(width or self.settings.beam_width, count)
        barred = barred or [()] * len(examples)
        results: list[list[Scored]] = []
        for frontier in self._frontiers(examples, width):
            results += frontier.search(count, width, barred[len(results) :], self.notation)
        # A narrow beam can end with nothing, and a request may have no words to fill any form.
        for notation in (self.notation, Notation()):
            for row in [row for row, found in enumerate(results) if not found]:
                wider = width * width + len(barred[row])
                frontier = _Frontier(self, [examples[row]])
                [results[row]] = frontier.search(count, wider, [barred[row]], notation)
        return results


class _Frontier:
    """The unfinished prefixes of a batch of examples, and the forms finished so far."""

    @torch.inference_mode()
    def __init__(self, parser: NeuralParser, examples: Sequence[Example]) -> None:
        self.parser, self.examples = parser, examples
        self.sources = parser.sources(examples)
        self.memories, self.state = parser.network.encode(*parser.inputs(self.sources))
        self.finished: list[list[Scored]] = [[] for _ in examples]
        self.rows = np.arange(len(examples))
        self.scores = np.zeros(len(examples))
        self.prefixes: list[tuple[Form, Stack]] = [((), ())] * len(examples)
        self.previous = [parser.describe(source, END) for source in self.sources]

    def next_tokens(self) -> NDArray[np.float32]:
        """Each prefix's distribution over OUTPUT numbers."""
        parser, limit = self.parser, self.parser.settings.max_form_tokens
        allowed = _as_mask(
            [allowed_kinds(stack, len(form), limit) for form, stack in self.prefixes]
        )
        rows = parser.tensor(self.rows)
        memories = [memory.take(rows) for memory in self.memories]
        routes, _, self.state = parser.network.decode(
            memories,
            self.state,
            parser.tensor(np.array(self.previous))[:, None],
            parser.tensor(allowed)[:, None],
        )
        self.probabilities = (
            parser.network.token_probabilities(memories, routes[:, 0]).cpu().numpy()
        )
        return self.probabilities

    def advance(
        self, parents: NDArray[np.intp], outputs: NDArray[np.intp], copies: NDArray[np.intp]
    ) -> NDArray[np.bool_]:
        """Replace the prefixes by these extensions of them. Returns which ones are unfinished."""
        rows = self.rows[parents]
        scores = self.scores[parents] + np.log(self.probabilities[parents, outputs])
        going_on: NDArray[np.bool_] = outputs != self.parser.vocabulary.symbols[END]
        for ended in np.flatnonzero(~going_on):
            scored = Scored(self.prefixes[parents[ended]][0], float(scores[ended]))
            self.finished[rows[ended]] += [scored] * copies[ended]

        parents, self.rows, self.scores = parents[going_on], rows[going_on], scores[going_on]
        kept = self.parser.tensor(parents)
        self.state = State(*(tensor.index_select(0, kept) for tensor in self.state))
        prefixes, self.prefixes, self.previous = self.prefixes, [], []
        for parent, row, output in np.stack([parents, self.rows, outputs[going_on]], 1).tolist():
            source, (form, stack) = self.sources[row], prefixes[parent]
            token = self._token(source, output)
            self.prefixes.append(((*form, token), push(stack, token) or ()))
            self.previous.append(self.parser.describe(source, token))
        return going_on

    def _token(self, source: Source, output: int) -> str:
        symbols = self.parser.symbols
        return symbols[output] if output < len(symbols) else source.copies[output - len(symbols)]

    @torch.inference_mode()
    def search(
        self, count: int, width: int, barred: Sequence[Collection[Form]], notation: Notation
    ) -> list[list[Scored]]:
        """An ill-formed token is dropped, and its probability is not given to the others: that
        would make a bad prefix look good."""
        to_beat, places = np.full(len(self.rows), -np.inf), [Place()] * len(self.rows)
        while len(self.rows):
            probabilities = torch.from_numpy(self.next_tokens())
            top = probabilities.topk(min(2 * width, probabilities.shape[1]))
            scores = self.scores[:, None] + top.values.log().numpy()
            parents, ranks = np.nonzero(scores > to_beat[self.rows, None])
            rows, outputs = self.rows[parents], top.indices.numpy()[parents, ranks]
            order = np.lexsort((-scores[parents, ranks], rows))
            room, kept, reached = [width] * len(to_beat), [], []
            for i, row, parent, output in np.c_[
                order, rows[order], parents[order], outputs[order]
            ].tolist():
                if room[row]:
                    source = self.sources[row]
                    token = self._token(source, output)
                    if place := notation.advance(places[parent], token, source.said):
                        room[row] -= 1
                        example, form = self.examples[row], self.prefixes[parent][0]
                        if token != END or not self.parser.is_among(example, form, barred[row]):
                            kept.append(i)
                            reached += [place] * (token != END)
            going_on = self.advance(parents[kept], outputs[kept], np.ones(len(kept), np.intp))
            places = reached
            for row in rows[kept][~going_on]:
                found = self.finished[row]
                found.sort(key=lambda scored: -scored.log_probability)
                if len(found) >= count:
                    to_beat[row] = found[count - 1].log_probability
        return [found[:count] for found in self.finished]


def _draw(
    probabilities: NDArray[np.float32], counts: NDArray[np.intp], rng: np.random.Generator
) -> NDArray[np.intp]:
    """`counts[i]` draws from each row `i`, as indices into the flattened array."""
    cumulative = probabilities.cumsum(dtype=np.float64)
    ends = cumulative[probabilities.shape[1] - 1 :: probabilities.shape[1]]
    low, high = np.repeat(np.r_[0, ends[:-1]], counts), np.repeat(ends, counts)
    points = np.minimum(rng.uniform(low, high), np.nextafter(high, 0))
    return np.asarray(cumulative.searchsorted(points, side="right"))


@lru_cache(maxsize=1 << 13)
def _allowed_along(form: Form, limit: int) -> NDArray[np.bool_]:
    stack: Stack = ()
    rows = []
    for written, token in enumerate((*form, END)):
        rows.append(allowed_kinds(stack, written, limit))
        stack = push(stack, token) or ()
    return _as_mask(rows)


def _as_mask(rows: list[bytes]) -> NDArray[np.bool_]:
    return np.frombuffer(bytearray().join(rows), dtype=np.bool_).reshape(-1, len(KINDS))


def pad(rows: Sequence[Any], filler: int = 0) -> NDArray[Any]:
    """Arrays or lists of different lengths, as one array."""
    first = np.asarray(rows[0])
    padded = np.full((len(rows), max(map(len, rows)), *first.shape[1:]), filler, first.dtype)
    for room, row in zip(padded, rows, strict=True):
        room[: len(row)] = row
    return padded
