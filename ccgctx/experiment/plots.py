"""Line plots of means with their intervals. They need the extra `plot`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from ccgctx._util.errors import CcgctxError
from ccgctx._util.files import StrPath, atomic_write
from ccgctx.experiment.tables import Estimate

Position = TypeVar("Position", bound=float)
_MARKERS = "osD^vP"


class PlotUnavailableError(CcgctxError):
    """matplotlib is not installed."""


def plot_curves(
    curves: Mapping[str, Mapping[Position, Estimate]],
    path: StrPath,
    *,
    x_label: str,
    y_label: str,
    title: str = "",
) -> None:
    """Draw one line with error bars for each named curve, in the format of `path`'s suffix."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError as error:
        raise PlotUnavailableError("plots need matplotlib: pip install 'ccgctx[plot]'") from error

    # Labels stay text: no `$...$` mathematics, and the viewer's fonts supply every script.
    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "ccgctx"}):
        figure = Figure(figsize=(6.4, 4), layout="constrained")
        axes = figure.subplots()
        lines = []
        for index, curve in enumerate(curves.values()):
            points = sorted(curve.items(), key=lambda point: point[0])
            lines.append(
                axes.errorbar(
                    [x for x, _ in points],
                    [estimate.mean for _, estimate in points],
                    [estimate.margin or 0 for _, estimate in points],
                    marker=_MARKERS[index % len(_MARKERS)],
                    capsize=3,
                )
            )
        axes.set(xlabel=x_label, ylabel=y_label, title=title)
        axes.grid(alpha=0.3)
        axes.legend(lines, list(curves))
        image_format = Path(path).suffix.removeprefix(".")
        undated = {"Date": None} if image_format == "svg" else None
        with atomic_write(path) as stream:
            figure.savefig(stream, format=image_format, metadata=undated)
