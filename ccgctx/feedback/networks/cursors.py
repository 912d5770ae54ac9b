"""The default network. It keeps a cursor in each input, so that it writes a form as an edit.

A cursor stands after the token that was last copied. In the wrong parse, going on from the cursor
keeps what the user did not object to; in the request or the correction, it takes a value whole.
Each word of the request also gets a tag, the name that it would be copied under. The wrong parse
votes for its old tag, and the correction for the names that it says near the word.
The paper's network has no such hints, and cannot learn them from a few hundred examples.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

from ccgctx.feedback.networks.paper import (
    IMPOSSIBLE,
    Memory,
    Network,
    State,
    attention_scores,
    embedding,
    same_word,
)
from ccgctx.feedback.vocabulary import AFFIXES, OUTPUT, PARTS, RECURS, SHAPE, STEMS, Numbering

# The flags of the trail: how well the form so far aligns if it ends before a position, how much
# of the cursor is there, whether its word has been written, and how it suits the last name.
ALIGNMENT, CURSOR, WRITTEN, SUITS = range(4)


class CursorNetwork(Network):
    """Its encoders read the request and, in a feedback parser, the feedback and wrong parse."""

    symbol_stems: Tensor
    is_name: Tensor
    is_mark: Tensor

    def __init__(self, numbering: Numbering, vector_size: int = 0) -> None:
        super().__init__(numbering, vector_size)
        settings, inputs = self.settings, len(numbering.groups)
        size, hidden = settings.embedding_size, settings.hidden_size
        self.shapes = embedding(settings.word_shapes, size)
        # An affix that training never meets must say nothing.
        unlearned = torch.zeros(settings.affixes, size)
        self.affixes = nn.Embedding(settings.affixes, size, _weight=unlearned)
        self.recurrences = embedding(2 << len(PARTS), size)
        self.read_cursors = nn.Linear(inputs * (hidden + 1), size)
        # One gate for each flag that `_scores` gets, for the request, feedback and wrong parse.
        self.gates = nn.ModuleList(nn.Linear(hidden, n) for n in (6, 10, 8)[:inputs])
        for name, weights in self.gates.named_parameters():
            if name.endswith("bias"):  # every hint counts for something from the first step
                nn.init.constant_(weights, 0.25)
        if inputs > 1:
            self.read_said = nn.Linear((inputs - 1) * (hidden + 3), size)
            self.read_objections = nn.Linear(hidden + 3, size)
            self.refocus = nn.Linear(2 * hidden, hidden)
            self.read_contexts = nn.Linear((inputs - 1) * hidden, hidden)
            self.word_gates = nn.Linear(2 * hidden, 6)
            self.step_gates = nn.Linear(hidden, 6)

        symbols = list(numbering.vocabulary.symbols)
        # The last row of each table is for whatever is no symbol, or no stem of one.
        stems = torch.zeros(len(numbering.stems) + 1, len(symbols), device="cpu")
        for number, symbol in enumerate(symbols[1:], 1):
            own = [numbering.stems[stem] for stem in numbering.stems_of(symbol)]
            stems[own, number] = max(len(own), 1) ** -0.5
        self.register_buffer("symbol_stems", stems, persistent=False)
        self.register_buffer("is_name", pad(stems.any(0), (0, 1)), persistent=False)
        self.register_buffer("is_mark", pad(~stems.any(0), (0, 1)), persistent=False)

    def encode(self, inputs: list[Tensor], vectors: Tensor | None) -> tuple[list[Memory], State]:
        """Each encoder sees, at each word, what those before it made of the same word."""
        request, said, seen = inputs[0], [], []
        if len(inputs) > 1:
            said.append(feedback := self._remember_with(1, inputs[1], 0.0))
            places, flags = _match(same_word(request, inputs[1]))
            feedback.hints.update(request=places, near=_nearness(feedback))
            seen += [places @ feedback.keys, flags]
        if len(inputs) > 2:
            named, flags = _match(_same_stem(inputs[2], inputs[1]))
            objections = self.read_objections(torch.cat([named @ said[0].keys, flags], -1))
            said.append(predicted := self._remember_with(2, inputs[2], objections))
            places, flags = _match(same_word(request, inputs[2]))
            labels = places @ self._last_names(inputs[2])
            predicted.hints.update(request=places, labels=labels, feedback=named)
            seen += [(places + labels) @ predicted.keys, flags]
        for memory in said:
            places = memory.hints["request"]
            memory.hints["to request"] = places / places.sum(1, keepdim=True).clamp(min=1)
        hints = self._pretrained(vectors) + (self.read_said(torch.cat(seen, -1)) if seen else 0.0)
        memories = [self._remember_with(0, request, hints), *said]
        words, tags = memories[0].hints, super().tags(memories[0])
        if said:
            each = torch.eye(request.shape[1], device=request.device)
            gates = self.word_gates(memories[0].values)
            words["votes"] = self._votes(memories, gates, self._around(memories, each, 0.0))
            tags = tags + words["votes"]
        words["tags"] = tags = tags.log_softmax(-1)
        # A word that looks like a value is dear to pass over.
        words["passed"] = tags[..., 0] - tags[..., 0].cumsum(1)
        state = self._start(memories, 4)
        for trail in _by_memory(state.trail, memories):
            trail[:, :, ALIGNMENT, 1:] = IMPOSSIBLE
        return memories, state

    def tags(self, request: Memory) -> Tensor:
        return request.hints["tags"]

    def _remember_with(self, number: int, columns: Tensor, hints: Tensor | float) -> Memory:
        stem = columns[..., STEMS]
        names_a_symbol = (stem > 0) & (stem < len(self.symbol_stems) - 1)
        hints = hints + self.shapes(columns[..., SHAPE] % self.settings.word_shapes)
        hints = hints + self.recurrences(2 * columns[..., RECURS] + names_a_symbol)
        if number == 0:
            affixes = self.affixes(columns[..., AFFIXES:STEMS] % self.settings.affixes)
            if self.training:
                kept = torch.rand_like(affixes[..., :1]) > self.settings.affix_dropout
                affixes = affixes * kept
            hints = hints + affixes.mean(2)
        memory = self._remember(number, columns, hints)
        # What it costs to pass over all the tokens before each; the network learns which matter.
        costs = softplus(memory.hints["roles"][..., 0])
        memory.hints["passed"] = costs.cumsum(1) - costs
        return memory

    def _last_names(self, columns: Tensor) -> Tensor:
        """Shape (rows, positions, positions): for each token of a form, the last name before it."""
        places = torch.arange(columns.shape[1], device=columns.device)
        is_name = self.is_name[columns[..., OUTPUT].clamp(max=len(self.symbol_kinds))]
        last = pad(places.where(is_name, -1).cummax(1).values, (1, -1), value=-1)
        return (last[..., None] == places).float()

    def _read(
        self, memories: list[Memory], trail: Tensor, previous: Tensor
    ) -> tuple[Tensor, Tensor]:
        is_mark = self.is_mark[previous[..., OUTPUT].clamp(max=len(self.symbol_kinds))]
        trails, seen = [], []
        for number, last in enumerate(_by_memory(trail, memories)):
            memory = memories[number]
            same = same_word(previous, memory.columns)
            follows = pad(same, (1, -1))
            # Outside the wrong parse, any word that matches is a copy, but a bracket seldom is.
            miss = torch.ones_like(is_mark) if number == 2 else ~is_mark * 2.5 + 0.5
            alignment = self._align(last[:, 0, ALIGNMENT], follows, miss)
            cursor = (self.settings.cursor_sharpness * alignment).softmax(-1)
            written = (last[:, :, WRITTEN] + same.cumsum(1)).clamp(max=1)
            suits = self._suits(memory, last[:, :, SUITS], previous) if number == 0 else written
            trails.append(torch.stack([alignment, cursor, written, suits], 2))
            seen += [cursor @ memory.keys, (cursor * follows).sum(-1, keepdim=True)]
        shapes = self.shapes(previous[..., SHAPE] % self.settings.word_shapes)
        inputs = self._embed(previous) + shapes + self.read_cursors(torch.cat(seen, -1))
        return inputs, torch.cat(trails, -1)

    def _suits(self, request: Memory, before: Tensor, previous: Tensor) -> Tensor:
        """Shape (rows, steps, positions): the log probability that a word has the last name."""
        symbols = previous[..., OUTPUT].clamp(max=len(self.symbol_kinds))
        steps = torch.arange(symbols.shape[1], device=symbols.device)
        last = steps.where(self.is_name[symbols], -1).cummax(1).values
        names = symbols.gather(1, last.clamp(min=0)).clamp(0, len(self.symbol_kinds) - 1)
        tags = request.hints["tags"].mT
        found = tags.gather(1, names[..., None].expand(-1, -1, tags.shape[2]))
        return found.where(last[..., None] >= 0, before)

    @torch.no_grad()
    def _align(self, scores: Tensor, follows: Tensor, miss: Tensor) -> Tensor:
        """Viterbi over the steps: the best score with which the cursor can be at each position.

        `follows` says which positions follow a match for each step's token. The cursor goes there,
        at a cost unless the match was at the cursor, or it pays `miss` and stays.
        """
        skip, jump = self.settings.skip_cost, self.settings.jump_cost
        ramp = skip * torch.arange(scores.shape[1], device=scores.device)
        steps, costs = [], miss.T[..., None].float()
        for barred, cost in zip((~follows * IMPOSSIBLE).unbind(1), costs, strict=True):
            reached = ((scores + ramp).cummax(1).values - ramp).clamp_(min=-jump)
            scores = torch.maximum(reached.roll(1, 1).add_(barred), scores - cost)
            steps.append(scores.sub_(scores.amax(1, keepdim=True)))
        return torch.stack(steps, 1)

    def _attend(
        self, memories: list[Memory], output: Tensor, trail: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        request, trails = memories[0], _by_memory(trail, memories)
        suits = trails[0][:, :, SUITS] / self.settings.gate_scale
        flags = [suits, suits * trails[0][:, :, CURSOR]]
        scores = [self._scores(0, output, request, trails[0], flags)]
        attention = [focus := scores[0].softmax(-1)]
        context = focus @ request.values
        votes: Tensor | float = 0.0
        if len(memories) > 1:
            # What to make of the feedback depends on which word of the request comes next.
            query = output + self.refocus(context).tanh()
            cursor = trails[-1][:, :, CURSOR]
            hints = self._around(memories, focus, cursor)
            votes = self._votes(memories, self.step_gates(query), hints) / self.settings.gate_scale
            votes = votes + focus @ request.hints["votes"]
            if len(memories) > 2:  # one past the cursor is where to go on after a replaced token
                hints[-1].append(pad(cursor, (1, -1)))
            contexts = []
            for number, memory in enumerate(memories[1:], 1):
                # A word of the request suits a name no better for being copied from elsewhere.
                flags = [*hints[number - 1], suits @ memory.hints["to request"]]
                scores.append(self._scores(number, query, memory, trails[number], flags))
                attention.append(scores[-1].softmax(-1))
                contexts.append(attention[-1] @ memory.keys)
            output = output + self.read_contexts(torch.cat(contexts, -1)).tanh()
        generate = self.generate(torch.cat([self._drop(output), context], -1)) + votes
        return torch.cat([generate, *scores], -1), torch.cat(attention, -1), context

    def _scores(
        self, number: int, query: Tensor, memory: Memory, trail: Tensor, hints: list[Tensor]
    ) -> Tensor:
        """Attention scores, with a gated bonus for each way in which a position may stand out."""
        cursor, passed = trail[:, :, CURSOR], memory.hints["passed"][:, None]
        behind = 1 - cursor.cumsum(-1)
        distance = (passed - (cursor * passed).sum(-1, keepdim=True)).relu()
        flags = [cursor, -behind, -trail[:, :, WRITTEN], -distance.log1p(), *hints]
        gates = self.settings.gate_scale * self.gates[number](query)
        scores = attention_scores(query, memory)
        for gate, flag in zip(gates.split(1, -1), flags, strict=True):
            scores = scores.addcmul(gate, flag)
        return scores

    def _around(
        self, memories: list[Memory], focus: Tensor, cursor: Tensor | float
    ) -> list[list[Tensor]]:
        """For the feedback and the wrong parse, the places that bear on the words in `focus`.

        The feedback speaks of a word if it repeats it, or the name that the wrong parse gave it.
        It speaks of the wrong parse's next token likewise. Its words before and after those count.
        """
        feedback, others = memories[1].hints, []
        by_word = focus @ feedback["request"]
        by_name = torch.zeros_like(by_word)
        for predicted in memories[2:]:
            label = focus @ predicted.hints["labels"]
            by_name = (label + cursor) @ predicted.hints["feedback"]
            others.append([label, focus @ predicted.hints["request"]])
        near = feedback["near"]
        around = [some @ side for some in (by_word, by_name) for side in (near, near.mT)]
        return [[by_word, *around], *others]

    def _votes(self, memories: list[Memory], gates: Tensor, places: list[list[Tensor]]) -> Tensor:
        """Logits for symbols: the name in the wrong parse, and those that the feedback names.

        Each word of the feedback has a role, by which it speaks for or against what it names.
        """
        feedback = memories[1]
        keep, anywhere, *nearby = torch.split(self.settings.gate_scale * gates, 1, -1)
        # A role's first two numbers are the costs of passing over the word, and of a clause's end.
        _, _, first, *roles = feedback.hints["roles"].mT[:, None].unbind(2)
        votes = (1 + anywhere) * first
        for gate, role, flag in zip(nearby, roles, places[0][1:], strict=False):
            votes = votes.addcmul((self.settings.gate_scale + gate) * (1 + role), flag)
        stems = feedback.columns[..., STEMS:].mT.flatten(1)
        by_stem = _sum_by(votes.repeat(1, 1, 3), stems, len(self.symbol_stems) - 1)
        votes = by_stem @ self.symbol_stems
        for predicted, (label, *_) in zip(memories[2:], places[1:], strict=True):
            kept = _sum_by(label, predicted.columns[..., OUTPUT], len(self.symbol_kinds))
            votes = votes.addcmul(self.settings.gate_scale + keep, kept[..., :-1])
        return votes


def _by_memory(trail: Tensor, memories: list[Memory]) -> tuple[Tensor, ...]:
    return trail.split_with_sizes([memory.columns.shape[1] for memory in memories], -1)


def _same_stem(these: Tensor, those: Tensor) -> Tensor:
    """Shape (rows, these, those): whether any word of the one token is the first of the other."""
    first = those[:, None, :, STEMS]
    first = first.masked_fill(first == 0, -1)
    one, two, three = (stem[..., None] == first for stem in these[..., STEMS:].unbind(-1))
    return one | two | three


def _match(same: Tensor) -> tuple[Tensor, Tensor]:
    """Share each token among its matches, mostly those whose neighbours match too.

    Also gives three flags: it has a match, one with the same left neighbour, one with the right.
    """
    matches = same.float()
    left, right = (matches * pad(matches, (by, -by, by, -by)) for by in (1, -1))
    weights = matches * (1 + 8 * left) * (1 + 8 * right)
    flags = torch.stack([some.amax(-1) for some in (matches, left, right)], -1)
    return weights / weights.sum(-1, keepdim=True).clamp(min=1), flags


def _nearness(memory: Memory) -> Tensor:
    """Shape (rows, positions, later positions). The network learns which words end a clause."""
    passed = softplus(3 * memory.hints["roles"][..., 1] - 1.5).cumsum(1)
    return (-(passed[:, None] - passed[..., None]).clamp(0, 30)).exp().triu(1)


def _sum_by(weights: Tensor, numbers: Tensor, count: int) -> Tensor:
    """Sum the last axis by the positions' numbers. Those from `count` on share one more place."""
    index = numbers.clamp(max=count)[:, None].expand_as(weights)
    return weights.new_zeros(*weights.shape[:2], count + 1).scatter_add(2, index, weights)
