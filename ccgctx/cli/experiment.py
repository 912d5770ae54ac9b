"""`experiment`."""

import re
from collections import Counter
from importlib.util import find_spec
from typing import Any

import click

from ccgctx.cli.common import encoding_option, progress_bar
from ccgctx.experiment.splits import SECTIONS, read_splits
from ccgctx.experiment.study import run_experiment
from ccgctx.settings import CONTEXTS, PRESETS


def _token_counts(_: click.Context, __: click.Parameter, text: str | None) -> list[int]:
    sizes = []
    for item in text.split(",") if text else []:
        if not (size := re.fullmatch(r"\s*([1-9]\d{0,11})([kK]?)\s*", item)):
            raise click.BadParameter(f"'{item}' is not a number of tokens, such as 25000 or 25k")
        sizes.append(int(size[1]) * (1000 if size[2] else 1))
    return sizes


@click.command()
@click.argument("treebank")
@click.option("-o", "--output", metavar="FOLDER", required=True, help="Where to keep the results.")
@click.option("--text", metavar="FILE", help="Ready-made raw text, tokenised; needs --test.")
@click.option("--test", metavar="TREEBANK", help="Ready-made test sentences; needs --text.")
@click.option(
    "--sections", type=click.Choice(SECTIONS), help="Split a folder of sections as the paper does."
)
@click.option(
    "--sizes",
    metavar="N,N...",
    callback=_token_counts,
    help="Tokens from which to draw each dictionary.  [default: 250k,100k,25k, as far as they fit]",
)
@click.option(
    "--context",
    "contexts",
    type=click.Choice(CONTEXTS),
    multiple=True,
    default=CONTEXTS,
    help="Context setting; may be repeated.  [default: all four]",
)
@click.option(
    "--preset",
    "presets",
    type=click.Choice(PRESETS),
    multiple=True,
    default=["default"],
    show_default=True,
    help="Learner settings; may be repeated.",
)
@click.option(
    "--seeds", type=click.IntRange(1), default=3, show_default=True, help="Runs of each setting."
)
@click.option("--burn-in", type=click.IntRange(0), help="As for train.")
@click.option("--sweeps", type=click.IntRange(1), help="As for train.")
@click.option("--workers", type=click.IntRange(1), help="Local processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@encoding_option
def experiment(
    treebank: str,
    output: str,
    text: str | None,
    test: str | None,
    sections: str | None,
    encoding: str,
    **options: Any,
) -> None:
    """Make the paper's table: dictionary sizes by context settings by seeds.

    TREEBANK, a file or folder, is split into dictionary source, raw text and test sentences; with
    --text and --test it is only the source. Run the command again to continue an unfinished grid.
    """
    left_out: Counter[str] = Counter()
    splits = read_splits(
        treebank, text=text, test=test, sections=sections, encoding=encoding, left_out=left_out
    )
    for reason, count in left_out.most_common():
        click.echo(f"Left out {count:,} of the sentences: {reason}", err=True)
    with progress_bar() as progress:
        results = run_experiment(splits, output, progress=progress, **options)
    click.echo(results.markdown(), nl=False)
    click.echo(f"The results are in {output}", err=True)
    if find_spec("matplotlib") is None:
        click.echo("For a plot, pip install 'ccgctx[plot]' and run this again", err=True)
