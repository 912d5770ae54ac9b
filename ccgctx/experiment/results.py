"""The scores of a grid, as the paper's table and as a plot."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ccgctx._util.files import StrPath
from ccgctx.experiment.plots import plot_curves
from ccgctx.experiment.tables import Estimate, csv_table, markdown_table

METRICS = (
    "dependency_accuracy_no_punctuation",
    "dependency_accuracy",
    "supertag_accuracy",
    "labelled_accuracy",
    "root_accuracy",
    "dependency_f1",
    "unlabelled_dependency_f1",
    "coverage",
)
_TITLES = {
    "dependency_accuracy_no_punctuation": "Dependency accuracy without punctuation (%)",
    "dependency_accuracy": "Dependency accuracy on all tokens (%)",
    "labelled_accuracy": "Labelled accuracy: head and supertag, without punctuation (%)",
    "root_accuracy": "Root accuracy (%)",
    "dependency_f1": "Labelled F1 of predicate-argument dependencies (%)",
    "unlabelled_dependency_f1": "Unlabelled F1 of predicate-argument dependencies (%)",
}


class Setting(NamedTuple):
    preset: str
    context: str
    size: int
    """The number of tokens from which the dictionary was drawn."""


@dataclass(frozen=True)
class Results:
    runs: Mapping[Setting, Mapping[int, Mapping[str, float]]]
    """Setting -> seed -> each of `METRICS`."""
    raw_tokens: int
    test_tokens: int

    def estimate(self, setting: Setting, metric: str = METRICS[0]) -> Estimate:
        return Estimate.of(scores[metric] for scores in self.runs[setting].values())

    def markdown(self) -> str:
        """The paper's table, without punctuation and with it; then the stricter measures."""
        seeds = len(next(iter(self.runs.values())))
        spread = "One seed" if seeds == 1 else f"Mean of {seeds} seeds ± 95% interval"
        blocks = []
        for metric, title in _TITLES.items():
            curves = self._curves(metric)
            sizes = next(iter(curves.values()))
            rows = [[label, *curve.values()] for label, curve in curves.items()]
            header = ["Preset, context", *map(size_label, sizes)]
            blocks += [f"{title}\n", markdown_table(header, rows)]
        blocks.append(
            f"Columns are the tokens from which the dictionary was drawn. {spread}; "
            f"{self.raw_tokens:,} raw tokens; {self.test_tokens:,} test tokens.\n"
        )
        return "\n".join(blocks)

    def csv(self) -> str:
        """A row for each setting, with each metric's mean and the half-width of its interval."""
        header = ["preset", "context", "dictionary_tokens", "seeds"]
        header += [name for metric in METRICS for name in (metric, f"{metric}_margin")]
        rows = []
        for setting, seeds in self.runs.items():
            estimates = (self.estimate(setting, metric) for metric in METRICS)
            figures = (figure for each in estimates for figure in (each.mean, each.margin))
            rows.append([*setting, len(seeds), *figures])
        return csv_table(header, rows)

    def plot(self, path: StrPath) -> None:
        """Accuracy against dictionary size. Needs the extra `plot`."""
        plot_curves(
            self._curves(METRICS[0]),
            path,
            x_label="Tokens from which the dictionary was drawn",
            y_label=_TITLES[METRICS[0]],
        )

    def _curves(self, metric: str) -> dict[str, dict[int, Estimate]]:
        curves: dict[str, dict[int, Estimate]] = {}
        for setting in self.runs:
            curve = curves.setdefault(f"{setting.preset}, {setting.context}", {})
            curve[setting.size] = self.estimate(setting, metric)
        return curves


def size_label(tokens: int) -> str:
    return str(tokens) if tokens % 1000 else f"{tokens // 1000}k"
