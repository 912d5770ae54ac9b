"""The experiment's tables and plots."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ccgctx.experiment.plots import PlotUnavailableError, plot_curves
from ccgctx.experiment.tables import Estimate, csv_table, markdown_table, save_text

Run = dict[str, Any]
"""The scores of one system, seed and size of log."""

_MEASURES = {
    "accuracy": "{held_out} accuracy",
    "log_accuracy": "The task parser's accuracy on the log",
    "label_accuracy": "Log rows labelled correctly in the last epoch",
    "skipped": "Log rows skipped in the last epoch",
    "correction_accuracy": "{held_out} rows whose wrong parse is revised to the right one",
}
_PLOTS = {"accuracy": "learning-curve", "log_accuracy": "log-accuracy", "": "corrections"}


def write_report(runs: Sequence[Run], folder: Path, held_out: str, *, simulated: bool) -> str:
    """Write `runs.csv`, `results.md` and the plots, and return the text of `results.md`."""
    columns = ["system", "seed", "log_rows", *_MEASURES]
    save_text(folder / "runs.csv", csv_table(columns, [[r.get(c) for c in columns] for r in runs]))

    largest = max(run["log_rows"] for run in runs)
    sections = {
        measure: (
            title.format(held_out=held_out),
            "rows in the log",
            _curves((r["system"], r["log_rows"], r[measure]) for r in runs if measure in r),
        )
        for measure, title in _MEASURES.items()
    }
    sections[""] = (
        f"The task parser's accuracy on the log of {largest:,} rows",
        "corrections in the feedback",
        _curves(
            (run["system"], int(count), accuracy)
            for run in runs
            if run["log_rows"] == largest
            for count, accuracy in run["by_corrections"].items()
        ),
    )
    note = " (simulated feedback)" if simulated else ""
    text = f"Exact match in percent: means over seeds, with 95% intervals{note}.\n"
    for measure, (title, axis, curves) in sections.items():
        if not curves:
            continue
        steps = sorted({step for curve in curves.values() for step in curve})
        rows = [[name, *(curve.get(step, "") for step in steps)] for name, curve in curves.items()]
        text += f"\n## {title}, by {axis}\n\n{markdown_table(['system', *steps], rows)}"
        if measure in _PLOTS:
            path = folder / f"{_PLOTS[measure]}.svg"
            with suppress(PlotUnavailableError):
                plot_curves(curves, path, x_label=axis + note, y_label="percent", title=title)
    save_text(folder / "results.md", text)
    return text


def _curves(points: Iterable[tuple[str, int, float]]) -> dict[str, dict[int, Estimate]]:
    samples: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for system, step, value in points:
        samples[system][step].append(value)
    return {
        system: {step: Estimate.of(values) for step, values in curve.items()}
        for system, curve in samples.items()
    }
