"""`suggest`."""

from itertools import chain
from pathlib import Path

import click

from ccgctx._util.files import check_writable, is_device, text_output
from ccgctx.analysis import suggestion
from ccgctx.cli.common import (
    brackets_option,
    device_option,
    encoding_option,
    paragraphs_option,
    threads_option,
    tokenized_option,
)
from ccgctx.parser import Parser
from ccgctx.treebank import read_input


@click.command()
@click.argument("model")
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@click.option("--sentences", is_flag=True, help="List sentences to correct, not entries.")
@click.option(
    "-n", "count", type=click.IntRange(1), default=50, show_default=True, help="How many."
)
@click.option(
    "-o", "--output", metavar="FILE", help="A new file; a table is .tsv or .csv.  [default: stdout]"
)
@tokenized_option
@paragraphs_option
@brackets_option
@device_option
@threads_option
@encoding_option
def suggest(
    model: str,
    texts: tuple[str, ...],
    sentences: bool,
    count: int,
    output: str | None,
    tokenized: bool,
    paragraphs: bool,
    brackets: bool,
    device: str,
    threads: int | None,
    encoding: str,
) -> None:
    """List the words and patterns most worth entering, and entries that are probably wrong.

    Fill in the table's category column, and pass it to train as a further --dictionary.
    """
    to_file = bool(output and not is_device(output))
    if output and to_file:
        check_writable(output)
        # The file is there to be edited, so an old one probably holds someone's work.
        if Path(output).exists():
            raise click.UsageError(f"{output} exists already; choose a new name, or delete it")
    parser = Parser.load(model, device)
    split = None if tokenized else parser.split
    read = chain.from_iterable(
        read_input(text, split, encoding, brackets=brackets, paragraphs=paragraphs)
        for text in texts
    )
    if sentences:
        chosen = suggestion.suggest_sentences(parser, read, count, threads)
        with text_output(output) as stream:
            suggestion.write_sentences(chosen, stream)
        return
    suggestions = suggestion.suggest(parser, read, count, threads)
    with text_output(output) as stream:
        if to_file:
            stream.write("\ufeff")  # without the mark, Excel does not take the file for UTF-8
        is_csv = ".csv" in Path(output or "").name.lower()
        suggestion.write_suggestions(suggestions, stream, "," if is_csv else "\t")
