"""`parse` and `supertag`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

import click

from ccgctx._util.errors import InputError
from ccgctx._util.limits import MAX_NBEST
from ccgctx._util.threads import lazy_map, thread_count, thread_pool
from ccgctx.cli.common import (
    answered_runs,
    brackets_option,
    device_option,
    encoding_option,
    paragraphs_option,
    text_format_option,
    threads_option,
    tokenized_option,
)
from ccgctx.formats.output import OUTPUT_FORMATS, write_analyses
from ccgctx.formats.probabilities import format_probabilities
from ccgctx.parser import Parser
from ccgctx.text.inputs import check_length
from ccgctx.text.sentence import Sentence
from ccgctx.treebank import read_input


@click.command()
@click.argument("model")
@click.argument("file", required=False)
@tokenized_option
@paragraphs_option
@brackets_option
@text_format_option
@click.option("--format", type=click.Choice(OUTPUT_FORMATS), default="text", show_default=True)
@click.option(
    "--nbest",
    type=click.IntRange(1, MAX_NBEST),
    default=1,
    metavar="K",
    help="Give up to K analyses that differ in supertags or heads.",
)
@click.option(
    "--root",
    "roots",
    metavar="CATEGORY",
    multiple=True,
    help="Allow only this category for a whole sentence; repeatable.",
)
@device_option
@threads_option
@encoding_option
def parse(
    model: str,
    file: str | None,
    tokenized: bool,
    paragraphs: bool,
    brackets: bool,
    input_format: str | None,
    format: str,
    nbest: int,
    roots: tuple[str, ...],
    device: str,
    threads: int | None,
    encoding: str,
) -> None:
    """Parse FILE, or standard input: text with a sentence a line, or any treebank."""
    parser = Parser.load(model, device)
    split = None if tokenized else parser.split
    given = read_input(
        file, split, encoding, brackets=brackets, paragraphs=paragraphs, format=input_format
    )
    with _parsable(given) as sentences:
        analyses = chain.from_iterable(
            parser.parse_many(run, threads, nbest, roots=roots)
            for run in answered_runs(sentences, file)
        )
        write_analyses(analyses, sys.stdout, format)


@click.command()
@click.argument("model")
@click.argument("file", required=False)
@tokenized_option
@paragraphs_option
@brackets_option
@text_format_option
@device_option
@threads_option
@encoding_option
def supertag(
    model: str,
    file: str | None,
    tokenized: bool,
    paragraphs: bool,
    brackets: bool,
    input_format: str | None,
    device: str,
    threads: int | None,
    encoding: str,
) -> None:
    """Give each token of FILE its likely supertags, with their probabilities."""
    parser = Parser.load(model, device)
    split = None if tokenized else parser.split
    read = read_input(
        file, split, encoding, brackets=brackets, paragraphs=paragraphs, format=input_format
    )

    def described(sentence: Sentence) -> str:
        return format_probabilities(sentence, parser.supertags(sentence))

    with _parsable(read) as sentences, thread_pool(threads) as pool:
        for run in answered_runs(sentences, file):
            sys.stdout.writelines(lazy_map(pool, described, run, 2 * thread_count(threads)))


@contextmanager
def _parsable(sentences: Iterable[Sentence]) -> Iterator[Iterator[Sentence]]:
    """A sentence that is too long gets its error at once, and fails the command at the end."""
    refused = 0

    def fitting() -> Iterator[Sentence]:
        nonlocal refused
        for sentence in sentences:
            try:
                check_length(sentence)
            except InputError as error:
                refused += 1
                click.echo(f"Error: {error}", err=True)
            else:
                yield sentence

    yield fitting()
    if refused:
        raise SystemExit(1)
