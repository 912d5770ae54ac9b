"""Algorithm 2: the parse on which a task parser and a feedback parser best agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ccgctx import mh
from ccgctx.feedback.data import Example
from ccgctx.feedback.tokens import Form, tokenize


class Scored(NamedTuple):
    form: Form
    log_probability: float


class Parser(Protocol):
    """All that Algorithm 2 asks of a parser."""

    def sample(
        self, examples: Sequence[Example], count: int, rng: np.random.Generator
    ) -> list[list[Scored]]:
        """For each example, `count` independent draws."""

    def score(self, examples: Sequence[Example], forms: Sequence[Form]) -> NDArray[np.float64]:
        """The log probability of each form given the example beside it; -inf if impossible."""


@dataclass(frozen=True)
class Inference:
    best: list[Scored | None]
    """The accepted parse of highest product, with the feedback parser's score; None if none."""
    last: list[Form]
    """Where each chain ended: in the limit, a draw from the product of the two parsers."""
    acceptance_rate: float


def infer_parses(
    task_parser: Parser,
    feedback_parser: Parser,
    examples: Sequence[Example],
    rng: np.random.Generator,
    *,
    proposals: int = 50,
    task_weight: float = 1.0,
    admits: Callable[[Example, Form], bool] | None = None,
) -> Inference:
    """Run one chain for each example, from a draw of the task parser.

    The target is the feedback parser's probability times the task parser's to the power
    `task_weight`, and zero at the example's `predicted`, which its user rejected, and at any
    form that `admits` refuses.
    """
    if not examples:
        return Inference([], [], 0.0)
    starts = task_parser.sample(examples, 1, rng)
    offers = feedback_parser.sample(examples, proposals, rng)
    states = [[s.form for s in start + offer] for start, offer in zip(starts, offers, strict=True)]

    # Most proposals repeat, so each is scored once.
    pairs = [
        (row, form)
        for row, forms in enumerate(states)
        for form in dict.fromkeys(forms)
        if form != tokenize(examples[row].predicted) and (not admits or admits(examples[row], form))
    ]
    scores = task_parser.score([examples[row] for row, _ in pairs], [form for _, form in pairs])
    weight_of = dict(zip(pairs, task_weight * scores, strict=True))
    weights = np.array(
        [
            [weight_of.get((row, form), -np.inf) for form in forms]
            for row, forms in enumerate(states)
        ]
    )

    chains = mh.run_chains(weights[:, 0], weights[:, 1:], rng)
    products = weights[:, 1:] + [[s.log_probability for s in offer] for offer in offers]
    return Inference(
        best=[
            None if step == mh.START else offer[step]
            for offer, step in zip(offers, chains.best(products), strict=True)
        ],
        last=[
            start[0].form if step == mh.START else offer[step].form
            for start, offer, step in zip(starts, offers, chains.final, strict=True)
        ],
        acceptance_rate=chains.acceptance_rate,
    )
