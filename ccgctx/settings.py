"""Everything that decides what training and parsing do, and the two named choices of it."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, get_args

from ccgctx._util.errors import InputError
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.rules import RuleSet

Context = Literal["none", "uniform", "combinable", "combinable-simple"]
CONTEXTS: tuple[Context, ...] = get_args(Context)
PRESETS = ("default", "paper")


@dataclass(frozen=True)
class Settings:
    """Start from `Settings.of(preset)`; `changed` then alters any one part.

    Each setting decides one thing. A model file keeps them all.
    """

    preset: str
    rules: tuple[str, ...]
    """The lines of a rule file."""
    seed: int = 0

    # The model.
    words: Literal["published", "spelling", "tagger"] = "tagger"
    rule_prior: Literal["published", "per-parent"] = "per-parent"
    root_prior: Literal["published", "complete"] = "complete"
    context: Context = "combinable"
    """The prior of the supertag-context factor."""
    context_factor: Literal["published", "relative"] = "relative"
    context_power: float = 0.15
    attachments: bool = True
    """Whether there is an attachment factor."""
    attachment_power: float = 0.8

    # The sampler.
    start: Literal["viterbi", "sample"] = "sample"
    """How the first trees are read from their charts."""
    first_sweep: Literal["prior", "posterior"] = "posterior"
    """Whether the first sweep still runs at the prior means, or has learned from those trees."""
    burn_in: int = 6
    sweeps: int = 2
    """How many sweeps after the burn-in are pooled into the model."""
    tagger_rounds: tuple[int, ...] = (2, 4, 6)
    attachment_rounds: tuple[int, ...] = (4, 6)
    """The sweeps before which each is trained afresh."""
    proposals: int = 4
    """Whole trees offered to each sentence in a sweep."""
    local_moves: int = 8
    """Subtrees offered after those."""
    beam: float = 3e-4
    """A span's categories this much less likely than its best are pruned; 0 keeps them all."""
    least_rule_weight: float = 3e-5
    """A rule that is drawn lighter than this sits the sweep out."""

    # The parser.
    decoder: Literal["viterbi", "consensus"] = "consensus"
    preferred_roots: tuple[str, ...] = ()
    """Another root is taken only if the sentence can have none of these."""
    listed_first_ambiguity: float = 2.5
    """A dictionary with at most this many entries a token seldom derives a sentence by chance. So
    a complete derivation from its entries alone then wins, however unlikely its rules."""
    listed_first_coverage: float = 2 / 3
    """The same holds beside unknown words, if it lists this share of its text's distinct words."""
    parse_factors: bool = True
    """Whether parsing uses the tree factors, or the PCFG alone."""
    parse_samples: int = 50
    """How many sampled trees a consensus is formed from."""
    parse_beam: float = 3e-4
    """As `beam`, for those samples."""
    supertag_worth: float = 0.1
    root_worth: float = 1.0
    likelihood_worth: float = 1e-4
    """To the consensus, beside a correct head: a supertag, a root category, log probability."""
    deletion_cost: float = -math.log(1e-100)
    fragment_cost: float = -4 * math.log(1e-100)
    """Taken off the log weight by each use of a fallback."""

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of: {', '.join(map(str, allowed))}")
        for name, (least, most) in _RANGES.items():
            value, is_whole = getattr(self, name), isinstance(least, int)
            if not (isinstance(value, Integral if is_whole else Real) and least <= value <= most):
                kind = "whole number" if is_whole else "number"
                raise InputError(f"{name} must be a {kind} from {least:,} to {most:,}")
            object.__setattr__(self, name, type(least)(value))  # numpy's numbers are not JSON
        for name in ("rules", "tagger_rounds", "attachment_rounds", "preferred_roots"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for root in self.preferred_roots:
            parse_category(root)

    @classmethod
    def of(cls, preset: str = "default") -> Settings:
        if preset not in PRESETS:
            raise InputError(f"preset must be one of: {', '.join(PRESETS)}")
        default = cls(preset, tuple(RuleSet.load(preset).lines()))
        return default.changed(**_PAPER) if preset == "paper" else default

    def changed(self, **changes: Any) -> Settings:
        if unknown := changes.keys() - vars(self):
            raise InputError(f"there is no setting '{min(unknown)}'")
        return dataclasses.replace(self, **changes)

    def with_options(self, **options: Any) -> Settings:
        """Like `changed`, where `None` means that the option was not given."""
        return self.changed(**{name: value for name, value in options.items() if value is not None})

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Settings:
        """Every setting must be given, so that none falls back on a default that may change."""
        return cls(**{field.name: values[field.name] for field in dataclasses.fields(cls)})

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


_PAPER: dict[str, Any] = {
    "words": "published",
    "rule_prior": "published",
    "root_prior": "published",
    "context_factor": "published",
    "context_power": 1.0,
    "attachments": False,
    "start": "viterbi",
    "first_sweep": "prior",
    "burn_in": 50,
    "sweeps": 50,
    "proposals": 1,
    "local_moves": 0,
    "beam": 0.0,
    # Far below the precision of the floats that such a rule's weight would be added to.
    "least_rule_weight": 1e-10,
    "decoder": "viterbi",
    "preferred_roots": ("S[dcl]", "NP"),
    "listed_first_ambiguity": 0.0,
    "parse_factors": False,
}
_CHOICES: dict[str, tuple[object, ...]] = {
    "words": ("published", "spelling", "tagger"),
    "rule_prior": ("published", "per-parent"),
    "root_prior": ("published", "complete"),
    "context": CONTEXTS,
    "context_factor": ("published", "relative"),
    "start": ("viterbi", "sample"),
    "first_sweep": ("prior", "posterior"),
    "decoder": ("viterbi", "consensus"),
    "attachments": (True, False),
    "parse_factors": (True, False),
}
_RANGES: dict[str, tuple[Any, Any]] = {
    "seed": (0, 2**128),
    "burn_in": (0, 10**9),
    "sweeps": (1, 10**9),
    "proposals": (1, 1_000),
    "local_moves": (0, 1_000),
    "parse_samples": (1, 1_000),
    "context_power": (0.0, 100),
    "attachment_power": (0.0, 100),
    "beam": (0.0, 0.99),
    "listed_first_ambiguity": (0.0, 10_000),
    "listed_first_coverage": (0.0, 1),
    "parse_beam": (0.0, 0.99),
    "least_rule_weight": (0.0, 0.99),
    "supertag_worth": (0.0, 1_000),
    "root_worth": (0.0, 1_000),
    "likelihood_worth": (0.0, 1_000),
    "deletion_cost": (0.0, 10_000),
    "fragment_cost": (0.0, 10_000),
}
