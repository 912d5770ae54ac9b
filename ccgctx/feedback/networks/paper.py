"""The paper's encoder-decoder with attention and copying. With more encoders, it reads feedback."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ccgctx.feedback.settings import Settings
from ccgctx.feedback.tokens import END
from ccgctx.feedback.vocabulary import KIND, OUTPUT, PART, PARTS, UNKNOWN, WORD, Numbering
from ccgctx.words.vectors import STEPS_PER_DEVIATION

# Its exponential is exactly zero, and unlike -inf it never turns a gradient into NaN.
IMPOSSIBLE = -1e9
Carry = tuple[Tensor, Tensor]


class Memory(NamedTuple):
    """One encoder's output. Shapes begin with (rows, positions)."""

    columns: Tensor
    values: Tensor
    keys: Tensor
    hints: dict[str, Tensor]
    """Whatever else a subclass of `Network` works out before decoding."""

    def take(self, rows: Tensor) -> "Memory":
        columns, values, keys = (tensor.index_select(0, rows) for tensor in self[:3])
        hints = {name: hint.index_select(0, rows) for name, hint in self.hints.items()}
        return Memory(columns, values, keys, hints)


class State(NamedTuple):
    """The decoder between two tokens. Shapes begin with (rows, 1)."""

    hidden: Tensor
    cell: Tensor
    context: Tensor
    trail: Tensor
    """Shape (rows, 1, flags, positions): how the inputs relate to the form so far."""


class _Encoder(nn.Module):
    """A BiLSTM. Two plain LSTMs over padded rows are far faster on a CPU than a packed one."""

    def __init__(self, input_size: int, hidden_size: int, key_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.key = nn.Linear(2 * hidden_size, key_size, bias=False)

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        rows, width = present.shape
        positions = torch.arange(width, device=inputs.device)
        mirrored = (present.sum(1, keepdim=True) - 1 - positions) % width
        order = (mirrored + width * torch.arange(rows, device=inputs.device)[:, None]).flatten()

        def mirror(tensor: Tensor) -> Tensor:
            return tensor.flatten(0, 1).index_select(0, order).view(rows, width, -1)

        return torch.cat([self.rightward(inputs)[0], mirror(self.leftward(mirror(inputs))[0])], -1)


class Network(nn.Module):
    """A route writes a token: first one route for each symbol, then one for each input position.

    Subclasses add hints, through `encode`, `_read` and `_attend`.
    """

    hiding_rate: Tensor
    symbol_kinds: Tensor

    def __init__(self, numbering: Numbering, vector_size: int = 0) -> None:
        super().__init__()
        vocabulary, settings = numbering.vocabulary, numbering.settings
        self.settings: Settings = settings
        size, hidden = settings.embedding_size, settings.hidden_size
        self.words = embedding(len(vocabulary.words), size)
        self.parts = embedding(len(PARTS) + 1, size)
        said = settings.said_size if settings.has_cursors else hidden
        self.encoders = nn.ModuleList(
            _Encoder(size, width, hidden + settings.role_size)
            for width in (hidden, said, said)[: len(numbering.groups)]
        )
        self.first_state = nn.Linear(2 * hidden, 2 * hidden)
        fed = 2 * hidden * settings.feed_context
        self.decoder = nn.LSTM(size + fed, hidden, batch_first=True)
        self.generate = nn.Linear(3 * hidden, len(vocabulary.symbols))
        self.read_vectors = nn.Linear(vector_size, size) if vector_size else None

        counts = torch.tensor(list(vocabulary.counts.values())).clamp(min=1)
        odds = settings.word_dropout * settings.scarcity(vocabulary.counts[END])
        hiding_rate = odds / (odds + counts)
        self.register_buffer("hiding_rate", hiding_rate, persistent=False)
        kinds = torch.tensor([vocabulary.kind(symbol) for symbol in vocabulary.symbols])
        self.register_buffer("symbol_kinds", kinds, persistent=False)

    def _drop(self, tensor: Tensor) -> Tensor:
        """Dropout with one mask for all of a row's positions."""
        rate = self.settings.feedback_dropout if len(self.encoders) > 1 else self.settings.dropout
        if not (self.training and rate):
            return tensor
        mask = tensor.new_ones(len(tensor), 1, tensor.shape[2])
        return tensor * nn.functional.dropout(mask, rate)

    def hide_words(self, *descriptions: Tensor) -> None:
        """Word dropout, in place: within a row, a word is unknown everywhere or nowhere."""
        rows, known = len(descriptions[0]), len(self.hiding_rate)
        # Words far apart share a draw, so that the cost does not grow with the vocabulary.
        draws = torch.rand(rows, min(known, 251), device=self.hiding_rate.device)
        for columns in descriptions:
            words = columns[..., WORD]
            rates = self.hiding_rate[words.clamp(max=known - 1)]
            chosen = draws.gather(1, words % draws.shape[1]) < rates
            # Numbers past the vocabulary read as unknown, yet still match each other.
            words += (chosen & (words != UNKNOWN)) * 2**32

    def _embed(self, columns: Tensor) -> Tensor:
        words = columns[..., WORD]
        vectors: Tensor = self.words(words.masked_fill(words >= len(self.hiding_rate), UNKNOWN))
        return vectors

    def _pretrained(self, vectors: Tensor | None) -> Tensor | float:
        if vectors is None or self.read_vectors is None:
            return 0.0
        # Adam moves every weight alike, so a wide input must be small or it would swamp the rest.
        scaled = vectors * (self.settings.vector_scale / STEPS_PER_DEVIATION)
        read: Tensor = self.read_vectors(self._drop(scaled))
        return read

    def _remember(self, number: int, columns: Tensor, hints: Tensor | float) -> Memory:
        """Run one encoder, with `hints` added to its embeddings."""
        encoder = self.encoders[number]
        vectors = self._embed(columns) + self.parts(columns[..., PART]) + hints
        values = self._drop(encoder(self._drop(vectors), columns[..., PART] > 0))
        roles, keys = encoder.key(values).tensor_split([self.settings.role_size], -1)  # type: ignore[operator]
        return Memory(columns, values, keys.contiguous(), {"roles": roles.contiguous()})

    def encode(self, inputs: list[Tensor], vectors: Tensor | None) -> tuple[list[Memory], State]:
        """`inputs` holds, for each encoder, padded columns of shape (rows, positions, columns)."""
        hints = [self._pretrained(vectors), 0.0]
        memories = [self._remember(n, columns, hints[n]) for n, columns in enumerate(inputs)]
        return memories, self._start(memories, 0)

    def _start(self, memories: list[Memory], flags: int) -> State:
        summary = mean(memories[0].columns[:, None, :, PART] > 0, memories[0].values)
        hidden, cell = self.first_state(summary).chunk(2, -1)
        positions = sum(memory.columns.shape[1] for memory in memories)
        trail = summary.new_zeros(len(summary), 1, flags, positions)
        return State(hidden.tanh(), cell, torch.zeros_like(summary), trail)

    def decode(
        self, memories: list[Memory], state: State, previous: Tensor, allowed: Tensor
    ) -> tuple[Tensor, Tensor, State]:
        """Take some steps, given the tokens before them and the kinds of token that they allow.

        Returns the routes' log probabilities and the attention, each (rows, steps, ...).
        """
        hidden, cell, context, trail = state
        inputs, trail = self._read(memories, trail, previous)
        carry = hidden.transpose(0, 1).contiguous(), cell.transpose(0, 1).contiguous()

        blocks = []
        stride = 1 if self.settings.feed_context else inputs.shape[1]
        for block, flags in zip(
            torch.split(self._drop(inputs), stride, 1), torch.split(trail, stride, 1), strict=True
        ):
            fed = torch.cat([block, context], -1) if self.settings.feed_context else block
            output, carry = self._recur(fed, carry)
            logits, attention, context = self._attend(memories, output, flags)
            blocks.append((logits, attention))
        logits, attention = (torch.cat(parts, 1) for parts in zip(*blocks, strict=True))

        copied = all_columns(memories, KIND)
        kinds = torch.cat([self.symbol_kinds.expand(len(inputs), -1), copied], 1)
        barred = (~allowed * IMPOSSIBLE).gather(2, kinds[:, None].expand(-1, inputs.shape[1], -1))
        hidden, cell = (tensor.transpose(0, 1) for tensor in carry)
        state = State(hidden, cell, context[:, -1:], trail[:, -1:])
        return (logits + barred).log_softmax(-1), attention, state

    def _read(
        self, memories: list[Memory], trail: Tensor, previous: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The decoder's inputs and the trail at each step. `trail` holds the one step before."""
        return self._embed(previous), trail.expand(-1, previous.shape[1], -1, -1)

    def _recur(self, inputs: Tensor, carry: Carry) -> tuple[Tensor, Carry]:
        if inputs.shape[1] > 1:
            return self.decoder(inputs, carry)  # type: ignore[no-any-return]
        # For one step, the LSTM's own call spends most of its time rearranging its weights.
        weights = self.decoder.parameters()
        hidden, cell = torch.lstm_cell(inputs[:, 0], (carry[0][0], carry[1][0]), *weights)
        return hidden[:, None], (hidden[None], cell[None])

    def _attend(
        self, memories: list[Memory], output: Tensor, trail: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The routes' logits, the attention and the context vector."""
        scores = [attention_scores(output, memory) for memory in memories]
        attention = [some.softmax(-1) for some in scores]
        first, *others = (a @ memory.values for a, memory in zip(attention, memories, strict=True))
        context = sum(others, first)
        generate = self.generate(torch.cat([self._drop(output), context], -1))
        return torch.cat([generate, *scores], -1), torch.cat(attention, -1), context

    def tags(self, request: Memory) -> Tensor:
        """For each word, the logits that it would give the symbols if all attention were on it."""
        return request.values @ self.generate.weight[:, self.settings.hidden_size :].T

    def token_probabilities(self, memories: list[Memory], routes: Tensor) -> Tensor:
        """Sum the routes of one step, shape (rows, routes), by the token that they write."""
        generated, copied = routes.softmax(1).tensor_split([len(self.symbol_kinds)], 1)
        tokens = nn.functional.pad(generated, (0, copied.shape[1]))
        return tokens.scatter_add_(1, all_columns(memories, OUTPUT), copied)

    def log_probabilities(self, memories: list[Memory], routes: Tensor, targets: Tensor) -> Tensor:
        """Sum the routes that write each of `targets`, shape (rows, steps); -1 has no route."""
        symbols, targets = len(self.symbol_kinds), targets[..., None]
        generated = routes.gather(2, targets.clamp(0, symbols - 1))
        copyable = all_columns(memories, OUTPUT)[:, None]
        others = torch.cat([(targets < 0) | (targets >= symbols), targets != copyable], -1)
        chosen = torch.cat([generated, routes[..., symbols:]], -1) + others * IMPOSSIBLE
        # This is logsumexp, which itself is slow where so many terms underflow.
        top = chosen.detach().argmax(-1, keepdim=True)
        return (chosen.gather(2, top) - chosen.log_softmax(-1).gather(2, top))[..., 0]


def embedding(count: int, size: int) -> nn.Embedding:
    return nn.Embedding(count, size, _weight=torch.rand(count, size) - 0.5)


def all_columns(memories: list[Memory], column: int) -> Tensor:
    return torch.cat([memory.columns[..., column] for memory in memories], 1)


def attention_scores(query: Tensor, memory: Memory) -> Tensor:
    return query @ memory.keys.mT + (memory.columns[:, None, :, PART] == 0) * IMPOSSIBLE


def same_word(these: Tensor, those: Tensor) -> Tensor:
    """Shape (rows, these, those). Padding has word zero, which no token shares."""
    return these[..., WORD].contiguous()[:, :, None] == those[..., WORD].contiguous()[:, None]


def mean(chosen: Tensor, values: Tensor) -> Tensor:
    weights = chosen.to(values.dtype)
    return (weights / weights.sum(-1, keepdim=True).clamp(min=1)) @ values
