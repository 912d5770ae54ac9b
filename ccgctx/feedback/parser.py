"""A network with its vocabulary: sampling, scoring and beam search, all in batches."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ccgctx.feedback.data import Example
from ccgctx.feedback.inference import Scored
from ccgctx.feedback.links import Memory
from ccgctx.feedback.network import IMPOSSIBLE, Network, State
from ccgctx.feedback.settings import Settings
from ccgctx.feedback.tokens import END, KINDS, Form, Stack, allowed_kinds, push
from ccgctx.feedback.vocabulary import (
    KIND,
    OUTPUT,
    PARTS,
    UNKNOWN,
    Source,
    Vectors,
    Vocabulary,
    encode_source,
    shape_of,
)

# These bound memory, however many examples a caller passes.
_SCORED_AT_ONCE = 96
_PREFIXES_AT_ONCE = 4_096
_CACHED_SOURCES = 20_000


class _Forced(NamedTuple):
    """What the network does when it is made to write given forms."""

    scores: Tensor
    attention: Tensor
    places: Tensor
    """Shape (rows, steps, positions): where each token stands in the utterance or mentions."""


class NeuralParser:
    """The task parser or, with `reads_feedback`, the feedback parser."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        settings: Settings,
        *,
        reads_feedback: bool = False,
        device: torch.device | str = "cpu",
    ) -> None:
        self.vocabulary, self.settings, self.device = vocabulary, settings, device
        self.reads_feedback = reads_feedback
        self.parts = PARTS[: 3 + settings.show_predicted if reads_feedback else 2]
        self.network = Network(vocabulary, settings, 1 + reads_feedback).to(device).eval()
        self.symbols = list(vocabulary.symbols)
        self._descriptions = {
            symbol: (number, vocabulary.words[symbol.casefold()], shape_of(symbol))
            for symbol, number in vocabulary.symbols.items()
        }
        self._sources: dict[Example, Source] = {}

    def extended(self, examples: Sequence[Example], vectors: Vectors | None) -> "NeuralParser":
        """A copy that also has the words and symbols of these examples."""
        vocabulary = self.vocabulary.extended(examples, self.parts)
        parser = NeuralParser(
            vocabulary, self.settings, reads_feedback=self.reads_feedback, device=self.device
        )
        weights, known = parser.network.state_dict(), len(self.vocabulary.words)
        if any(self.vocabulary.counts.values()):
            # What was learned about unknown words is the best first guess at a new one.
            weights["words.weight"][known:] = self.network.words.weight.detach()[UNKNOWN]
            weights["generate.weight"].zero_()
            for name, learned in self.network.state_dict().items():
                weights[name][: len(learned)] = learned
        for word, number in vocabulary.words.items():
            if vectors and number >= known and word in vectors:
                weights["words.weight"][number] = self.tensor(vectors[word])
        return parser

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def source(self, example: Example) -> Source:
        source = self._sources.get(example) or encode_source(example, self.parts, self.vocabulary)
        if len(self._sources) < _CACHED_SOURCES:
            self._sources[example] = source
        return source

    def describe(self, source: Source, token: str) -> tuple[int, int, int]:
        return source.descriptions.get(token) or self._descriptions.get(token, (-1, UNKNOWN, 0))

    def inputs(self, sources: Sequence[Source]) -> list[Tensor]:
        by_encoder = zip(*(source.columns for source in sources), strict=True)
        return [self.tensor(_pad(columns)) for columns in by_encoder]

    def _force(self, examples: Sequence[Example], forms: Sequence[Form]) -> _Forced:
        sources = [self.source(example) for example in examples]
        described = [
            np.array([self.describe(source, token) for token in (END, *form, END)])
            for source, form in zip(sources, forms, strict=True)
        ]
        limit = self.settings.max_form_tokens
        allowed = self.tensor(_pad([_allowed_along(form, limit) for form in forms]))
        tokens, inputs = self.tensor(_pad(described)), self.inputs(sources)
        if self.network.training:
            self.network.hide_words(tokens, *inputs)
        memories, state = self.network.encode(inputs)
        routes, attention, _ = self.network.decode(memories, state, tokens[:, :-1], allowed)
        targets = tokens[:, 1:, OUTPUT]
        steps = self.network.log_probabilities(memories, routes, targets)
        lengths = self.tensor(np.array([len(form) for form in forms]))
        past_end = torch.arange(steps.shape[1], device=self.device) > lengths[:, None]
        # A step that allows nothing would otherwise spread its probability over barred routes.
        steps = steps.masked_fill(~allowed.any(-1), IMPOSSIBLE)
        places = (targets[..., None] == inputs[0][:, None, :, OUTPUT]) & (
            inputs[0][:, None, :, KIND] > 0
        )
        return _Forced(steps.masked_fill(past_end, 0).sum(1), attention, places)

    def loss(self, examples: Sequence[Example], forms: Sequence[Form]) -> Tensor:
        """The summed negative log likelihood of the forms that can be written.

        `look_ahead` adds a reward for attending to the next word to be copied while writing the
        symbols before it. The likelihood alone takes far more examples to find that alignment.
        """
        scores, attention, places = self._force(examples, forms)
        _, steps, width = places.shape
        copy_steps = torch.arange(steps, device=self.device).where(places.any(-1), steps - 1)
        next_copy = copy_steps.flip(1).cummin(1).values.flip(1)
        wanted = places.gather(1, next_copy[..., None].expand_as(places))
        looked = (attention[..., :width] * wanted).sum(-1)
        guidance = (looked + 1e-6).log().masked_fill(~wanted.any(-1), 0).sum(1)
        total = scores + self.settings.look_ahead * guidance
        return -total.masked_fill(scores < IMPOSSIBLE / 2, 0).sum()

    @torch.inference_mode()
    def score(self, examples: Sequence[Example], forms: Sequence[Form]) -> NDArray[np.float64]:
        """The log probability of each form given the example beside it; -inf if impossible."""
        scores = np.empty(len(forms))
        order = np.argsort([len(form) for form in forms], kind="stable")
        for start in range(0, len(order), _SCORED_AT_ONCE):
            rows = order[start : start + _SCORED_AT_ONCE]
            found = self._force([examples[row] for row in rows], [forms[row] for row in rows])
            scores[rows] = found.scores.cpu().numpy()
        return np.where(scores < IMPOSSIBLE / 2, -np.inf, scores)

    @torch.inference_mode()
    def attention(self, example: Example, form: Form) -> NDArray[np.float32]:
        """Shape (tokens of the form, tokens of all inputs). It sums to one for each encoder."""
        return self._force([example], [form]).attention[0, :-1].cpu().numpy()

    def _frontiers(self, examples: Sequence[Example], width: int) -> Iterator["_Frontier"]:
        size = max(_PREFIXES_AT_ONCE // max(width, 8), 1)
        for start in range(0, len(examples), size):
            yield _Frontier(self, examples[start : start + size])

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

    @torch.inference_mode()
    def search(
        self, examples: Sequence[Example], count: int = 1, width: int | None = None
    ) -> list[list[Scored]]:
        """For each example, up to `count` forms found by beam search, the likeliest first."""
        width = max(width or self.settings.beam_width, count)
        results = []
        for frontier in self._frontiers(examples, width):
            to_beat = np.full(len(frontier.rows), -np.inf)
            while len(frontier.rows):
                probabilities = torch.from_numpy(frontier.next_tokens())
                top = probabilities.topk(min(width, probabilities.shape[1]))
                scores = frontier.scores[:, None] + top.values.log().numpy()
                parents, ranks = np.nonzero(scores > to_beat[frontier.rows, None])
                rows = frontier.rows[parents]
                order = np.lexsort((-scores[parents, ranks], rows))
                kept = order[np.arange(len(order)) - np.searchsorted(rows, rows[order]) < width]
                tokens = top.indices.numpy()[parents[kept], ranks[kept]]
                going_on = frontier.advance(parents[kept], tokens, np.ones_like(tokens))
                for row in rows[kept][~going_on]:
                    found = frontier.finished[row]
                    found.sort(key=lambda scored: -scored.log_probability)
                    if len(found) >= count:
                        to_beat[row] = found[count - 1].log_probability
            results += [found[:count] for found in frontier.finished]
        return results


class _Frontier:
    """The unfinished prefixes of a batch of examples, and the forms finished so far."""

    def __init__(self, parser: NeuralParser, examples: Sequence[Example]) -> None:
        self.parser = parser
        self.sources = [parser.source(example) for example in examples]
        self.memories, self.state = parser.network.encode(parser.inputs(self.sources))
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
        memories = [Memory(*_take(memory, rows)) for memory in self.memories]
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
        symbols = self.parser.symbols
        rows = self.rows[parents]
        scores = self.scores[parents] + np.log(self.probabilities[parents, outputs])
        going_on: NDArray[np.bool_] = outputs != symbols.index(END)
        for ended in np.flatnonzero(~going_on):
            scored = Scored(self.prefixes[parents[ended]][0], float(scores[ended]))
            self.finished[rows[ended]] += [scored] * copies[ended]

        parents, self.rows, self.scores = parents[going_on], rows[going_on], scores[going_on]
        self.state = State(*_take(self.state, self.parser.tensor(parents)))
        prefixes, self.prefixes, self.previous = self.prefixes, [], []
        for parent, row, output in np.stack([parents, self.rows, outputs[going_on]], 1).tolist():
            source, (form, stack) = self.sources[row], prefixes[parent]
            copy = output - len(symbols)
            token = symbols[output] if copy < 0 else source.copies[copy]
            self.prefixes.append(((*form, token), push(stack, token) or ()))
            self.previous.append(self.parser.describe(source, token))
        return going_on


def _take(tensors: Iterable[Tensor], rows: Tensor) -> list[Tensor]:
    return [tensor.index_select(0, rows) for tensor in tensors]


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


def _pad(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    padded = np.zeros((len(arrays), max(map(len, arrays)), arrays[0].shape[1]), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded
