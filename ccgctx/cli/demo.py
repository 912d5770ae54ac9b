"""`demo`."""

import sys
from pathlib import Path

import click

from ccgctx._util.files import copy_into
from ccgctx.analysis.evaluation import evaluate
from ccgctx.cli.common import progress_bar, threads_option
from ccgctx.cli.evaluate import format_figures
from ccgctx.example import example_files, load_example
from ccgctx.formats.output import write_analyses
from ccgctx.learn import train

_SENTENCES = (
    "The old man bought a lantern.",
    "The teacher and her children walked to the river.",
    "What did the farmer find?",
)


@click.command()
@click.option("--save", metavar="FOLDER", help="Keep the example's files and the model here.")
@threads_option
def demo(save: str | None, threads: int | None) -> None:
    """Train on the bundled English example, evaluate, and show some parses."""
    if save:
        copy_into(save, example_files())
    dictionary, sentences, gold = load_example()
    click.echo(f"Training on a dictionary of {len(dictionary)} words and raw text.", err=True)
    with progress_bar() as show:
        parser = train(dictionary, sentences, threads=threads, progress=show)
    click.echo(parser.report, err=True)
    if save:
        parser.save(Path(save) / "demo.model")
    click.echo("\nAgainst held-out, model-labelled derivations:")
    click.echo(format_figures(evaluate(parser, gold, threads).to_dict()) + "\n")
    write_analyses(parser.parse_many(_SENTENCES), sys.stdout)
