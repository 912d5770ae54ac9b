"""Means with intervals, and tables of them as Markdown and CSV."""

import csv
import io
import re
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ccgctx._util.files import StrPath, atomic_write

CONFIDENCE = 0.95
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass(frozen=True)
class Estimate:
    """A mean over runs, and the half-width of its 95% Student's t interval."""

    mean: float
    margin: float | None
    """`None` for a single run, which says nothing of the spread."""
    runs: int

    @classmethod
    def of(cls, values: Iterable[float]) -> "Estimate":
        from scipy.special import stdtrit

        sample = list(values)
        runs = len(sample)
        if runs == 1:
            return cls(sample[0], None, 1)
        quantile = float(stdtrit(runs - 1, (1 + CONFIDENCE) / 2))
        return cls(statistics.fmean(sample), quantile * statistics.stdev(sample) / runs**0.5, runs)

    def __str__(self) -> str:
        return f"{self.mean:.1f}" + ("" if self.margin is None else f" ± {self.margin:.1f}")


def markdown_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table whose first column holds labels and whose others hold figures."""

    def line(cells: Sequence[object]) -> str:
        texts = (_MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(str(cell).split())) for cell in cells)
        return f"| {' | '.join(texts)} |\n"

    return line(header) + f"|---|{'---:|' * (len(header) - 1)}\n" + "".join(map(line, rows))


def csv_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Floats get two decimals, and text that a spreadsheet would run gets an apostrophe."""

    def shown(cell: object) -> object:
        if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS):
            return f"'{cell}"
        return f"{cell:.2f}" if isinstance(cell, float) else cell

    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(map(shown, row) for row in (header, *rows))
    return table.getvalue()


def save_text(path: StrPath, text: str) -> None:
    with atomic_write(path) as stream:
        stream.write(text.encode())
