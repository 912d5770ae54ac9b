"""`dictionary` and `convert`."""

from collections import Counter

import click

from ccgctx._util.files import text_output
from ccgctx.cli.common import encoding_option
from ccgctx.formats.dictionary_output import write_dictionary
from ccgctx.formats.output import OUTPUT_FORMATS
from ccgctx.treebank import (
    TREEBANK_FORMATS,
    convert_treebank,
    describe_left_out,
    extract_dictionary,
    read_supertagged,
)

_input_format_option = click.option(
    "--input-format",
    type=click.Choice(TREEBANK_FORMATS),
    help="Format of the input.  [default: by its name or first lines]",
)
_output_option = click.option(
    "-o", "--output", metavar="FILE", help="Where to write.  [default: standard output]"
)


@click.command()
@click.argument("treebanks", metavar="TREEBANK...", nargs=-1, required=True)
@click.option(
    "--tokens",
    type=click.IntRange(1),
    metavar="N",
    help="Use only the first sentences, up to N tokens.",
)
@click.option("--counts", is_flag=True, help="Add a column with each entry's frequency.")
@_output_option
@_input_format_option
@encoding_option
def dictionary(
    treebanks: tuple[str, ...],
    tokens: int | None,
    counts: bool,
    output: str | None,
    input_format: str | None,
    encoding: str,
) -> None:
    """Make a tag dictionary from treebank files or folders."""
    left_out: Counter[str] = Counter()
    sentences = read_supertagged(
        *treebanks, format=input_format, encoding=encoding, left_out=left_out
    )
    with text_output(output, inputs=treebanks) as stream:
        entries = extract_dictionary(sentences, tokens, counts=counts)
        write_dictionary(entries, stream)
    _report(left_out)
    click.echo(
        f"{len(entries):,} words, {entries.entry_count:,} entries, "
        f"{len(entries.categories):,} categories",
        err=True,
    )


@click.command()
@click.argument("file", default="-")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(OUTPUT_FORMATS),
    default="text",
    show_default=True,
    help="Format of the output.",
)
@_output_option
@_input_format_option
@encoding_option
def convert(
    file: str, output_format: str, output: str | None, input_format: str | None, encoding: str
) -> None:
    """Write a treebank file or folder in another format. CoNLL-U in gives derivations."""
    left_out: Counter[str] = Counter()
    with text_output(output, inputs=[file]) as stream:
        convert_treebank(file, stream, output_format, input_format, encoding, left_out)
    _report(left_out)


def _report(left_out: Counter[str]) -> None:
    for line in describe_left_out(left_out):
        click.echo(line, err=True)
