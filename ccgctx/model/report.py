"""What happened in training."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

MIDDLE_LENGTHS = (20, 40)


class SweepReport(NamedTuple):
    sentences: int
    """How many have a tree."""
    log_probability: float
    """Of those sentences, under the sweep's PCFG."""
    acceptance: float
    """The share of proposals accepted. One that equals the current tree counts."""
    changed: float
    """The share of trees that really changed."""
    changed_middle: float
    """The same among sentences of `MIDDLE_LENGTHS` words; 0 if there are none."""

    def __str__(self) -> str:
        return (
            f"log probability {self.log_probability:,.0f}, accepted {self.acceptance:.0%}, "
            f"changed {self.changed:.0%}"
        )


@dataclass(frozen=True)
class Report:
    gold_trees: int
    left_out: dict[str, int]
    """The number of raw sentences left out, by reason."""
    history: list[SweepReport]

    def __str__(self) -> str:
        used = [_counted(self.history[-1].sentences, "raw sentence")] if self.history else []
        used += [_counted(self.gold_trees, "gold tree")] * bool(self.gold_trees)
        lines = [f"Used {' and '.join(used)}."]
        lines += [f"Left out {count:,}: {reason}." for reason, count in self.left_out.items()]
        if self.history:
            lines.append(f"Sweep {len(self.history)}: {self.history[-1]}.")
        return "\n".join(lines)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)
