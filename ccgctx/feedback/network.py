"""The encoder-decoder with attention and copying. With a second encoder, it reads feedback."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ccgctx.feedback.links import Links, Memory, extend_trail, mean, same_word
from ccgctx.feedback.settings import Settings
from ccgctx.feedback.vocabulary import KIND, OUTPUT, PART, PARTS, UNKNOWN, WORD, Vocabulary

# Its exponential is exactly zero, and unlike -inf it never turns a gradient into NaN.
IMPOSSIBLE = -1e9


class State(NamedTuple):
    """The decoder between two tokens. Shapes begin with (rows, 1)."""

    hidden: Tensor
    cell: Tensor
    context: Tensor
    trail: Tensor


class _Encoder(nn.Module):
    """A BiLSTM. Two plain LSTMs over padded rows are far faster on a CPU than a packed one."""

    def __init__(self, input_size: int, hidden_size: int, role_size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.leftward = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.key = nn.Linear(2 * hidden_size, hidden_size + role_size, bias=False)

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        rows, width = present.shape
        positions = torch.arange(width, device=inputs.device)
        mirrored = (present.sum(1, keepdim=True) - 1 - positions) % width
        order = (mirrored + width * torch.arange(rows, device=inputs.device)[:, None]).flatten()

        def mirror(tensor: Tensor) -> Tensor:
            return tensor.flatten(0, 1).index_select(0, order).view(rows, width, -1)

        return torch.cat([self.rightward(inputs)[0], mirror(self.leftward(mirror(inputs))[0])], -1)


class Network(nn.Module):
    """A route writes a token: first one route for each symbol, then one for each input position."""

    hiding_rate: Tensor
    symbol_kinds: Tensor

    def __init__(self, vocabulary: Vocabulary, settings: Settings, encoders: int) -> None:
        super().__init__()
        self.settings = settings
        size, hidden = settings.embedding_size, settings.hidden_size
        self.words = nn.Embedding(len(vocabulary.words), size)
        self.parts = nn.Embedding(len(PARTS) + 1, size)
        self.encoders = nn.ModuleList(
            _Encoder(size, hidden, settings.role_size) for _ in range(encoders)
        )
        self.first_state = nn.Linear(2 * hidden, 2 * hidden)
        fed = 2 * hidden * settings.feed_context
        self.decoder = nn.LSTM(size + fed, hidden, batch_first=True)
        self.generate = nn.Linear(3 * hidden, len(vocabulary.symbols))
        self.links = Links(vocabulary, settings) if settings.link_tokens else None
        for module in self.modules():
            if isinstance(module, nn.Embedding):
                nn.init.uniform_(module.weight, -0.5, 0.5)

        counts = torch.tensor(list(vocabulary.counts.values())).clamp(min=1)
        hiding_rate = settings.word_dropout / (settings.word_dropout + counts)
        self.register_buffer("hiding_rate", hiding_rate, persistent=False)
        kinds = torch.tensor([vocabulary.kind(symbol) for symbol in vocabulary.symbols])
        self.register_buffer("symbol_kinds", kinds, persistent=False)

    def _drop(self, tensor: Tensor) -> Tensor:
        """Dropout with one mask for all of a row's positions."""
        if not self.training:
            return tensor
        mask = tensor.new_ones(len(tensor), 1, tensor.shape[2])
        return tensor * nn.functional.dropout(mask, self.settings.dropout)

    def hide_words(self, *descriptions: Tensor) -> None:
        """Word dropout, in place: within a row, a word is unknown everywhere or nowhere."""
        rates = self.hiding_rate.expand(len(descriptions[0]), -1)
        hidden = torch.rand_like(rates) < rates
        for columns in descriptions:
            words = columns[..., WORD]
            chosen = hidden.gather(1, words.clamp(max=hidden.shape[1] - 1))
            # Numbers past the vocabulary read as unknown, yet still match each other.
            words += (chosen & (words != UNKNOWN)) * 2**32

    def _embed(self, columns: Tensor) -> Tensor:
        words = columns[..., WORD]
        vectors: Tensor = self.words(words.masked_fill(words >= len(self.hiding_rate), UNKNOWN))
        return vectors

    def encode(self, inputs: list[Tensor]) -> tuple[list[Memory], State]:
        """`inputs` holds, for each encoder, padded columns of shape (rows, positions, 7)."""
        memories: list[Memory] = []
        # The feedback goes first, so that a word of the utterance can see what was said about it.
        for columns, encoder in reversed(list(zip(inputs, self.encoders, strict=True))):
            vectors = self._embed(columns) + self.parts(columns[..., PART])
            if self.links:
                vectors = vectors + self.links.for_encoder(columns, next(iter(memories), None))
            values = self._drop(encoder(self._drop(vectors), columns[..., PART] > 0))
            roles, keys = encoder.key(values).tensor_split([self.settings.role_size], -1)  # type: ignore[operator]
            memories.insert(0, Memory(columns, values, keys.contiguous(), roles.contiguous()))
        summary = mean(inputs[0][:, None, :, PART] > 0, memories[0].values)
        hidden, cell = self.first_state(summary).chunk(2, -1)
        positions = sum(columns.shape[1] for columns in inputs)
        flags = 1 + self.settings.longest_run
        trail = summary.new_zeros(len(summary), 1, flags, positions, dtype=torch.bool)
        return memories, State(hidden.tanh(), cell, torch.zeros_like(summary), trail)

    def decode(
        self, memories: list[Memory], state: State, previous: Tensor, allowed: Tensor
    ) -> tuple[Tensor, Tensor, State]:
        """Take some steps, given the tokens before them and the kinds of token that they allow.

        Returns the routes' log probabilities and the attention, each (rows, steps, ...).
        """
        hidden, cell, context, trail = state
        inputs, columns = self._embed(previous), _all_columns(memories)
        if self.links:
            inputs = inputs + self.links.for_decoder(previous, memories[0])
        inputs, trail = self._drop(inputs), extend_trail(trail, previous, columns)
        carry = hidden.transpose(0, 1).contiguous(), cell.transpose(0, 1).contiguous()

        blocks = []
        stride = 1 if self.settings.feed_context else inputs.shape[1]
        for block, flags in zip(
            torch.split(inputs, stride, 1), torch.split(trail, stride, 1), strict=True
        ):
            fed = torch.cat([block, context], -1) if self.settings.feed_context else block
            output, carry = self.decoder(fed, carry)
            logits, attention, context = self._attend(memories, output, flags)
            blocks.append((logits, attention))
        logits, attention = (torch.cat(parts, 1) for parts in zip(*blocks, strict=True))

        kinds = torch.cat([self.symbol_kinds.expand(len(inputs), -1), columns[..., KIND]], 1)
        barred = (~allowed * IMPOSSIBLE).gather(2, kinds[:, None].expand(-1, inputs.shape[1], -1))
        hidden, cell = (tensor.transpose(0, 1) for tensor in carry)
        state = State(hidden, cell, context[:, -1:], trail[:, -1:])
        return (logits + barred).log_softmax(-1), attention, state

    def _attend(
        self, memories: list[Memory], output: Tensor, trail: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The routes' logits, the attention and the context vector."""
        utterance, links = memories[0], self.links
        trails = trail.tensor_split([utterance.keys.shape[1]], -1)
        scores = [_scores(output, utterance)]
        if links:
            scores[0] = scores[0] + links.for_utterance(output, trails[0])
        attention = [scores[0].softmax(-1)]
        context, focus = attention[0] @ utterance.values, attention[0]
        # What to make of the feedback depends on which word of the utterance comes next.
        query = output + links.refocus(context).tanh() if links else output
        for feedback in memories[1:]:
            scores.append(_scores(query, feedback))
            if links:
                focus = focus @ same_word(utterance.columns, feedback.columns).to(focus.dtype)
                scores[1] = scores[1] + links.for_feedback(query, trails[1], focus)
            attention.append(scores[1].softmax(-1))
            if not links:  # with links, the utterance's values already hold the feedback
                context = context + attention[1] @ feedback.values
        generate = self.generate(torch.cat([self._drop(output), context], -1))
        if links:
            generate = generate + links.votes(query, memories[-1], focus)
        return torch.cat([generate, *scores], -1), torch.cat(attention, -1), context

    def token_probabilities(self, memories: list[Memory], routes: Tensor) -> Tensor:
        """Sum the routes of one step, shape (rows, routes), by the token that they write."""
        generated, copied = routes.exp().tensor_split([len(self.symbol_kinds)], 1)
        tokens = nn.functional.pad(generated, (0, copied.shape[1]))
        return tokens.scatter_add_(1, _all_columns(memories)[..., OUTPUT], copied)

    def log_probabilities(self, memories: list[Memory], routes: Tensor, targets: Tensor) -> Tensor:
        """Sum the routes that write each of `targets`, shape (rows, steps); -1 has no route."""
        symbols, targets = len(self.symbol_kinds), targets[..., None]
        generated = routes.gather(2, targets.clamp(0, symbols - 1))
        copyable = _all_columns(memories)[:, None, :, OUTPUT]
        writes = torch.cat([(targets >= 0) & (targets < symbols), targets == copyable], -1)
        chosen = torch.cat([generated, routes[..., symbols:]], -1)
        return chosen.masked_fill(~writes, IMPOSSIBLE).logsumexp(-1)


def _all_columns(memories: list[Memory]) -> Tensor:
    return torch.cat([memory.columns for memory in memories], 1)


def _scores(query: Tensor, memory: Memory) -> Tensor:
    return query @ memory.keys.mT + (memory.columns[:, None, :, PART] == 0) * IMPOSSIBLE
