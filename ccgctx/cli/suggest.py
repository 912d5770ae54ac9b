"""`suggest`."""

from pathlib import Path

import click

from ccgctx._util.files import check_writable, is_device, text_output
from ccgctx.analysis import suggestion
from ccgctx.cli.common import (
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
@click.argument("text")
@click.option("-n", "count", type=click.IntRange(1), default=50, show_default=True, help="Words.")
@click.option("-o", "--output", metavar="FILE", help="A new .tsv or .csv file.  [default: stdout]")
@tokenized_option
@paragraphs_option
@device_option
@threads_option
@encoding_option
def suggest(
    model: str,
    text: str,
    count: int,
    output: str | None,
    tokenized: bool,
    paragraphs: bool,
    device: str,
    threads: int | None,
    encoding: str,
) -> None:
    """List the words of TEXT most worth adding to the dictionary.

    Fill in the table's category column, and pass it to train as a further --dictionary.
    """
    to_file = bool(output and not is_device(output))
    if output and to_file:
        check_writable(output)
        # The file is there to be edited, so an old one probably holds someone's work.
        if Path(output).exists():
            raise click.UsageError(f"{output} exists already; choose a new name, or delete it")
    parser = Parser.load(model, device)
    sentences = read_input(
        text, None if tokenized else parser.split, encoding, paragraphs=paragraphs
    )
    suggestions = suggestion.suggest(parser, sentences, count, threads)
    with text_output(output) as stream:
        if to_file:
            stream.write("\ufeff")  # without the mark, Excel does not take the file for UTF-8
        is_csv = ".csv" in Path(output or "").name.lower()
        suggestion.write_suggestions(suggestions, stream, "," if is_csv else "\t")
