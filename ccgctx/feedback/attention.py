"""The picture of where each parser looks while it writes a form."""

import numpy as np

from ccgctx._util.files import StrPath
from ccgctx.experiment.plots import new_figure
from ccgctx.feedback.data import Example
from ccgctx.feedback.model import Model
from ccgctx.feedback.tokens import tokenize
from ccgctx.feedback.vocabulary import PART, PARTS

_PART_NAMES = dict(zip(PARTS, ("utterance", "mentions", "feedback", "wrong parse"), strict=True))
_PART_COLOURS = dict(zip(PARTS, ("tab:blue", "tab:green", "tab:red", "dimgray"), strict=True))
_CELL_INCHES = 0.19


def plot_attention(model: Model, example: Example, path: StrPath) -> None:
    """Draw the task parser's attention, and the feedback parser's if the example has feedback."""
    panels = [("Task parser", model.task_parser, tokenize(*model.parse([example])))]
    if example.feedback and model.feedback_parser:
        panels.append(
            ("Feedback parser", model.feedback_parser, tokenize(*model.revise([example])))
        )
    heights = [len(form) for _, _, form in panels]
    width = sum(map(len, panels[-1][1].sources([example])[0].tokens))
    size = (_CELL_INCHES * width + 3, _CELL_INCHES * sum(heights) + 2.2 * len(panels))

    with new_figure(path, size, font_size=8) as figure:
        grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
        for axes, (title, parser, form) in zip(grid[:, 0], panels, strict=True):
            [source] = parser.sources([example])
            parts = np.concatenate(source.columns)[:, PART]
            axes.imshow(parser.attention(example, form), cmap="Greys", vmin=0, vmax=1)
            axes.set_yticks(range(len(form)), form)
            axes.set_xticks(range(len(parts)), sum(source.tokens, ()), rotation=90)
            for label, part in zip(axes.get_xticklabels(), parts, strict=True):
                label.set_color(_PART_COLOURS[part])
            read = ", ".join(_PART_NAMES[part] for part in dict.fromkeys(parts))
            axes.set_title(f"{title}, reading {read}", loc="left")
            axes.set_anchor("W")
