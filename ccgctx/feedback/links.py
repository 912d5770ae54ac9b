"""Hints to the network about where a word recurs: among its inputs, and in what it has written.

The paper's network has none. From a few hundred examples it cannot learn to match a name that it
has never seen, and without that match it cannot tell what a correction is about.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, pad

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
    WORD,
    Vocabulary,
)


class Memory(NamedTuple):
    """One encoder's output. Shapes begin with (rows, positions)."""

    columns: Tensor
    values: Tensor
    keys: Tensor
    roles: Tensor
    """Whether a word speaks for or against the symbols that it names."""


class Links(nn.Module):
    symbol_names: Tensor

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        size, hidden = settings.embedding_size, settings.hidden_size
        self.shapes = nn.Embedding(settings.word_shapes, size)
        self.recurrences = nn.Embedding(1 << len(PARTS), size)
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
        anywhere, before, after = (q @ memory.roles.mT for q in self.role_query(query).chunk(3, -1))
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


def same_word(these: Tensor, those: Tensor) -> Tensor:
    """Shape (rows, these, those). Padding has word zero, which no token shares."""
    return these[..., WORD].contiguous()[:, :, None] == those[..., WORD].contiguous()[:, None]


def mean(chosen: Tensor, values: Tensor) -> Tensor:
    weights = chosen.to(values.dtype)
    return (weights / weights.sum(-1, keepdim=True).clamp(min=1)) @ values
