"""`parse`."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain

import click

from ccgctx._util.errors import InputError
from ccgctx._util.files import display_name
from ccgctx._util.limits import MAX_NBEST
from ccgctx.cli.common import encoding_option, threads_option, tokenized_option
from ccgctx.formats import OUTPUT_FORMATS, read_text, write_analyses
from ccgctx.parser import Parser
from ccgctx.text.inputs import Numbered, check_length


@click.command()
@click.argument("model")
@click.argument("file", required=False)
@tokenized_option
@click.option("--format", type=click.Choice(OUTPUT_FORMATS), default="text", show_default=True)
@click.option(
    "--nbest",
    type=click.IntRange(1, MAX_NBEST),
    default=1,
    metavar="K",
    help="Give up to K analyses that differ in supertags or heads.",
)
@threads_option
@encoding_option
def parse(
    model: str,
    file: str | None,
    tokenized: bool,
    format: str,
    nbest: int,
    threads: int | None,
    encoding: str,
) -> None:
    """Parse FILE, or standard input, one sentence a line."""
    parser = Parser.load(model)
    path = None if file == "-" else file
    refused = 0

    def parsable() -> Iterator[Numbered]:
        nonlocal refused
        for number, tokens in read_text(path, None if tokenized else parser.tokenizer, encoding):
            try:
                check_length(tokens)
                yield number, tokens
            except InputError as error:
                refused += 1
                click.echo(
                    f"Error: {InputError(error.reason, display_name(path), number)}", err=True
                )

    runs: Iterable[Iterable[Numbered]] = [parsable()]
    if path is None and sys.stdin.isatty():
        # Someone is typing: answer each line without waiting for a batch to fill.
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        runs = ([line] for line in parsable())
    analyses = chain.from_iterable(parser.parse_many(run, threads, nbest) for run in runs)
    write_analyses(analyses, sys.stdout, format)
    sys.stdout.flush()
    if refused:
        raise SystemExit(1)
