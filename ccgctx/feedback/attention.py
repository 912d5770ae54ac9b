"""The picture of where each parser looks while it writes a form."""

import warnings
from pathlib import Path

import numpy as np

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, atomic_write
from ccgctx.experiment.plots import PlotUnavailableError
from ccgctx.feedback.data import Example
from ccgctx.feedback.model import Model
from ccgctx.feedback.tokens import tokenize
from ccgctx.feedback.vocabulary import PART, PARTS

_PART_NAMES = dict(zip(PARTS, ("utterance", "mentions", "feedback", "wrong parse"), strict=True))
_PART_COLOURS = dict(zip(PARTS, ("tab:blue", "tab:green", "tab:red", "dimgray"), strict=True))
_CELL_INCHES = 0.19


def plot_attention(model: Model, example: Example, path: StrPath) -> None:
    """Draw the task parser's attention, and the feedback parser's if the example has feedback."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
    except ImportError as error:
        raise PlotUnavailableError("plots need matplotlib: pip install 'ccgctx[plot]'") from error
    image_format = Path(path).suffix.removeprefix(".").lower()
    if image_format not in ("svg", "png", "pdf"):
        raise InputError("the picture's name must end in .svg, .png or .pdf", path)

    panels = [("Task parser", model.task_parser, tokenize(*model.parse([example])))]
    if example.feedback and model.feedback_parser:
        panels.append(
            ("Feedback parser", model.feedback_parser, tokenize(*model.revise([example])))
        )
    heights = [len(form) for _, _, form in panels]
    width = sum(map(len, panels[-1][1].source(example).tokens))
    size = (_CELL_INCHES * width + 3, _CELL_INCHES * sum(heights) + 2.2 * len(panels))

    with rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 8}):
        figure = Figure(figsize=size, layout="constrained")
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for axes, (title, parser, form) in zip(grid[:, 0], panels, strict=True):
            source = parser.source(example)
            parts = np.concatenate(source.columns)[:, PART]
            axes.imshow(parser.attention(example, form), cmap="Greys", vmin=0, vmax=1)
            axes.set_yticks(range(len(form)), form)
            axes.set_xticks(range(len(parts)), sum(source.tokens, ()), rotation=90)
            for label, part in zip(axes.get_xticklabels(), parts, strict=True):
                label.set_color(_PART_COLOURS[part])
            read = ", ".join(_PART_NAMES[part] for part in dict.fromkeys(parts))
            axes.set_title(f"{title}, reading {read}", loc="left")
            axes.set_anchor("W")
        with atomic_write(path) as stream, warnings.catch_warnings():
            if image_format == "svg":  # the viewer's fonts draw the text
                warnings.filterwarnings("ignore", "Glyph")
            figure.savefig(stream, format=image_format)
