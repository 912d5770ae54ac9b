"""Line plots of means with their intervals. They need the extra `plot`."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ccgctx._util.errors import CcgctxError, InputError
from ccgctx._util.files import StrPath, atomic_write
from ccgctx.experiment.tables import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Position = TypeVar("Position", bound=float)
_MARKERS = "osD^vP"


class PlotUnavailableError(CcgctxError):
    """matplotlib is not installed."""


@contextmanager
def new_figure(path: StrPath, inches: tuple[float, float], font_size: int = 10) -> Iterator[Figure]:
    """A figure to draw on, saved after the block in the format of `path`'s suffix."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError as error:
        raise PlotUnavailableError("plots need matplotlib: pip install 'ccgctx[plot]'") from error
    image_format = Path(path).suffix.removeprefix(".").lower()
    # Labels stay text: no `$...$` mathematics, and the viewer's fonts supply every script.
    style: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "ccgctx"}
    with rc_context(style | {"font.size": font_size}), warnings.catch_warnings():
        figure = Figure(figsize=inches, layout="constrained")
        if image_format not in figure.canvas.get_supported_filetypes():
            raise InputError("the picture's name must end in .svg, .png or .pdf", path)
        yield figure
        if image_format == "svg":
            warnings.filterwarnings("ignore", "Glyph")
        undated = {"Date": None} if image_format == "svg" else None
        with atomic_write(path) as stream:
            figure.savefig(stream, format=image_format, metadata=undated)


def plot_curves(
    curves: Mapping[str, Mapping[Position, Estimate]],
    path: StrPath,
    *,
    x_label: str,
    y_label: str,
    title: str = "",
) -> None:
    """Draw one line with error bars for each named curve, in the format of `path`'s suffix."""
    with new_figure(path, (6.4, 4)) as figure:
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
