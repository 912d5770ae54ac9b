"""The network of format-1 models, whose hints say where a word recurs among inputs and output."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, pad

from ccgctx.feedback.networks.paper import (
    Memory,
    Network,
    State,
    attention_scores,
    embedding,
    mean,
    same_word,
)
from ccgctx.feedback.settings import Settings
from ccgctx.feedback.tokens import name_words
from ccgctx.feedback.vocabulary import (
    FEEDBACK,
    NAME,
    PART,
    PARTS,
    PREDICTED,
    RECURS,
    SHAPE,
    Numbering,
    Vocabulary,
)


class LinkedNetwork(Network):
    def __init__(self, numbering: Numbering, vector_size: int = 0) -> None:
        super().__init__(numbering, vector_size)
        self.links = Links(numbering.vocabulary, self.settings)

    def encode(self, inputs: list[Tensor], vectors: Tensor | None) -> tuple[list[Memory], State]:
        # The feedback goes first, so that a word of the utterance can see what was said about it.
        said = [self._remember(1, c, self.links.for_encoder(c, None)) for c in inputs[1:]]
        hints = self.links.for_encoder(inputs[0], next(iter(said), None))
        memories = [self._remember(0, inputs[0], hints + self._pretrained(vectors)), *said]
        return memories, self._start(memories, 1 + self.settings.longest_run)

    def _read(
        self, memories: list[Memory], trail: Tensor, previous: Tensor
    ) -> tuple[Tensor, Tensor]:
        inputs = self._embed(previous) + self.links.for_decoder(previous, memories[0])
        columns = torch.cat([memory.columns for memory in memories], 1)
        return inputs, extend_trail(trail.bool(), previous, columns)

    def _attend(
        self, memories: list[Memory], output: Tensor, trail: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        utterance, links = memories[0], self.links
        trails = trail.tensor_split([utterance.keys.shape[1]], -1)
        scores = [attention_scores(output, utterance) + links.for_utterance(output, trails[0])]
        focus = scores[0].softmax(-1)
        context = focus @ utterance.values
        query = output + links.refocus(context).tanh()
        for feedback in memories[1:]:
            focus = focus @ same_word(utterance.columns, feedback.columns).to(focus.dtype)
            hints = links.for_feedback(query, trails[1], focus)
            scores.append(attention_scores(query, feedback) + hints)
        generate = self.generate(torch.cat([self._drop(output), context], -1))
        generate = generate + links.votes(query, memories[-1], focus)
        attention = torch.cat([some.softmax(-1) for some in scores], -1)
        return torch.cat([generate, *scores], -1), attention, context


class Links(nn.Module):
    symbol_names: Tensor

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        size, hidden = settings.embedding_size, settings.hidden_size
        self.shapes = embedding(settings.word_shapes, size)
        self.recurrences = embedding(1 << len(PARTS), size)
        self.read_copied = nn.Linear(2 * hidden, size, bias=False)
        self.read_feedback = nn.Linear(4 * hidden, size, bias=False)
        self.utterance_gates = nn.Linear(hidden, 1 + settings.longest_run)
        self.feedback_gates = nn.Linear(hidden, 1 + settings.longest_run + 3)
        self.refocus = nn.Linear(2 * hidden, hidden)
        self.role_query = nn.Linear(hidden, 3 * settings.role_size)
        self.name_count = len(vocabulary.names)
        names = [[vocabulary.names[w] for w in name_words(symbol)] for symbol in vocabulary.symbols]
        width = settings.name_words
        padded = torch.tensor([(words + [0] * width)[:width] for words in names])
        self.register_buffer("symbol_names", padded, persistent=False)

    def for_encoder(self, columns: Tensor, feedback: Memory | None) -> Tensor:
        """Each word's shape, where else it occurs, and what the feedback encoder made of it."""
        hints: Tensor = self._shapes(columns) + self.recurrences(columns[..., RECURS])
        if feedback is not None:
            same, part = same_word(columns, feedback.columns), feedback.columns[:, None, :, PART]
            said = [mean(same & (part == p), feedback.values) for p in (FEEDBACK, PREDICTED)]
            hints = hints + self.read_feedback(torch.cat(said, -1))
        return hints

    def for_decoder(self, previous: Tensor, utterance: Memory) -> Tensor:
        """The last token's shape, and what the encoder made of it if it was copied."""
        copied = mean(same_word(previous, utterance.columns), utterance.values)
        hints: Tensor = self._shapes(previous) + self.read_copied(copied)
        return hints

    def for_utterance(self, query: Tensor, trail: Tensor) -> Tensor:
        """Additions to the utterance's attention scores."""
        return self._gate(self.utterance_gates(query), trail)

    def for_feedback(self, query: Tensor, trail: Tensor, focus: Tensor) -> Tensor:
        """The same for the feedback; `focus` marks the word that the utterance's attention is on.

        In the wrong parse, the two tokens before that word tend to be what was called for.
        """
        ahead = pad(focus, (0, 2)).unfold(-1, 3, 1).mT
        return self._gate(self.feedback_gates(query), torch.cat([trail, ahead], 2))

    def votes(self, query: Tensor, memory: Memory, focus: Tensor) -> Tensor:
        """Logits for the symbols from words of their names, as "time" is of `timeRange`.

        A word can count for more when it stands near the `focus`.
        """
        roles = memory.hints["roles"].mT
        anywhere, before, after = (q @ roles for q in self.role_query(query).chunk(3, -1))
        places = torch.arange(focus.shape[2], device=focus.device)
        nearness = (self.settings.nearness ** (places - places[:, None]).abs()).triu(1)
        focus = focus * (memory.columns[:, None, :, PART] != PREDICTED)
        votes = anywhere + after * (focus @ nearness) + before * (focus @ nearness.T)
        words = memory.columns[:, None, :, NAME].expand_as(votes)
        by_word = votes.new_zeros(*votes.shape[:2], self.name_count).scatter_add_(2, words, votes)
        by_step = by_word.flatten(0, 1).T.contiguous()
        by_symbol = embedding_bag(self.symbol_names, by_step, padding_idx=0)
        return by_symbol.T.reshape(*votes.shape[:2], -1)

    def _shapes(self, columns: Tensor) -> Tensor:
        vectors: Tensor = self.shapes(columns[..., SHAPE] % self.settings.word_shapes)
        return vectors

    def _gate(self, gates: Tensor, flags: Tensor) -> Tensor:
        return self.settings.gate_scale * (gates[..., None] * flags).sum(2)


def extend_trail(trail: Tensor, previous: Tensor, columns: Tensor) -> Tensor:
    """How input positions relate to the form so far; shape (rows, steps, flags, positions).

    Flag 0: its word has been written. Flag n: the n words before it are the last n written.
    `trail` holds the one step before these.
    """
    same = same_word(previous, columns)
    flags = [trail[:, :, 0] | (same.cumsum(1) > 0), pad(same[..., :-1], (1, 0))]
    for length in range(1, trail.shape[2] - 1):
        run = torch.cat([trail[:, :, length], flags[-1][:, :-1]], 1) & same
        flags.append(pad(run[..., :-1], (1, 0)))
    return torch.stack(flags, 2)
