"""Everything that decides what training does, and the two named choices of it."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, get_args

from ccgctx._util.errors import InputError
from ccgctx.grammar.rules import RuleSet

Context = Literal["none", "uniform", "combinable", "combinable-simple"]
CONTEXTS: tuple[Context, ...] = get_args(Context)
PRESETS = ("default", "paper")


@dataclass(frozen=True)
class Settings:
    """Start from `Settings.of(preset)`; `changed` then alters any one part."""

    preset: str
    rules: tuple[str, ...]
    """The lines of a rule file."""
    burn_in: int
    sweeps: int
    """How many sweeps after the burn-in are pooled into the model."""
    context: Context
    context_power: float | None
    """The power of the context factor, taken relative to the PCFG; `None` for the published one."""
    proposals: int
    """Trees drawn from each chart."""
    rule_prior: Literal["published", "per-parent"]
    start: Literal["viterbi", "sample"]
    words: Literal["published", "spelling", "tagger"]
    beam: float
    """How hard charts are pruned; 0 for not at all."""
    parse_samples: int
    """How many sampled trees a parse is the consensus of; 0 for the paper's Viterbi parse."""
    seed: int = 0

    def __post_init__(self) -> None:
        choices = {
            "context": CONTEXTS,
            "rule_prior": ("published", "per-parent"),
            "start": ("viterbi", "sample"),
            "words": ("published", "spelling", "tagger"),
        }
        for name, allowed in choices.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of: {', '.join(allowed)}")
        least = {"burn_in": 0, "sweeps": 1, "proposals": 1, "parse_samples": 0, "seed": 0}
        for name, minimum in least.items():
            if not isinstance(value := getattr(self, name), Integral) or int(value) < minimum:
                raise InputError(f"{name} must be a whole number, at least {minimum}")
            object.__setattr__(self, name, int(value))  # numpy's integers are not JSON
        if not 0 <= self.beam < 1 or max(self.proposals, self.parse_samples) > 1_000:
            raise InputError("beam must lie in [0, 1); proposals and samples are at most 1,000")

    @classmethod
    def of(cls, preset: str = "default") -> Settings:
        if preset not in PRESETS:
            raise InputError(f"preset must be one of: {', '.join(PRESETS)}")
        values = _PAPER if preset == "paper" else _DEFAULT
        return cls(preset, tuple(RuleSet.load(preset).lines()), **values)

    def changed(self, **changes: Any) -> Settings:
        return dataclasses.replace(self, **changes)

    def with_options(self, **options: Any) -> Settings:
        """Like `changed`, where `None` means that the option was not given."""
        return self.changed(**{name: value for name, value in options.items() if value is not None})

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Settings:
        return cls(**{**values, "rules": tuple(values["rules"])})

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


_PAPER: dict[str, Any] = {
    "burn_in": 50,
    "sweeps": 50,
    "context": "combinable",
    "context_power": None,
    "proposals": 1,
    "rule_prior": "published",
    "start": "viterbi",
    "words": "published",
    "beam": 0.0,
    "parse_samples": 0,
}
_DEFAULT: dict[str, Any] = _PAPER | {
    "burn_in": 10,
    "sweeps": 4,
    "context_power": 0.15,
    "proposals": 10,
    "rule_prior": "per-parent",
    "start": "sample",
    "words": "tagger",
    "beam": 3e-4,
    "parse_samples": 100,
}
