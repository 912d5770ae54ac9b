"""`train`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from ccgctx import learn
from ccgctx._util.errors import InputError
from ccgctx._util.files import check_writable, is_device
from ccgctx.cli.common import (
    brackets_option,
    device_option,
    encoding_option,
    paragraphs_option,
    progress_bar,
    seed_option,
    text_format_option,
    threads_option,
    tokenized_option,
)
from ccgctx.formats.dictionaries import DICTIONARY_FORMATS, read_dictionary
from ccgctx.grammar.dictionary import Dictionary
from ccgctx.grammar.rules import RuleSet
from ccgctx.learn.corpus import gold_analyses
from ccgctx.settings import CONTEXTS, PRESETS, Context
from ccgctx.text.sentence import Sentence
from ccgctx.text.tokenize import Tokenizer
from ccgctx.treebank import read_input, read_treebank


@click.command()
@click.option(
    "--dictionary",
    "dictionaries",
    metavar="FILE",
    multiple=True,
    help="Tag dictionary; repeatable.",
)
@click.option(
    "--text",
    "texts",
    metavar="FILE",
    multiple=True,
    help="Raw text, a sentence a line; repeatable.",
)
@click.option("--trees", metavar="FILE", multiple=True, help="Gold derivations; repeatable.")
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@tokenized_option
@paragraphs_option
@brackets_option
@click.option("--preset", type=click.Choice(PRESETS), default="default", show_default=True)
@click.option(
    "--pretrained",
    metavar="NAME|FOLDER",
    help="A Hugging Face encoder, such as FacebookAI/xlm-roberta-base; an extra is needed.",
)
@device_option
@click.option(
    "--attachments/--no-attachments",
    default=None,
    help="Weigh trees by how well words fit their heads.  [default: the preset's]",
)
@click.option(
    "--context", type=click.Choice(CONTEXTS), help="The context prior.  [default: combinable]"
)
@click.option("--rules", metavar="NAME|FILE", help="The rule set.  [default: the preset's]")
@click.option("--burn-in", type=click.IntRange(0), help="Sweeps before pooling starts.")
@click.option("--sweeps", type=click.IntRange(1), help="Sweeps whose counts are pooled.")
@seed_option
@threads_option
@click.option("--resume", is_flag=True, help="Carry on from MODEL.checkpoint, if there is one.")
@text_format_option
@click.option(
    "--dictionary-format",
    type=click.Choice(DICTIONARY_FORMATS),
    help="[default: by the file's first lines]",
)
@encoding_option
def train(
    dictionaries: tuple[str, ...],
    texts: tuple[str, ...],
    trees: tuple[str, ...],
    output: str,
    tokenized: bool,
    paragraphs: bool,
    brackets: bool,
    preset: str,
    pretrained: str | None,
    device: str,
    attachments: bool | None,
    context: Context | None,
    rules: str | None,
    burn_in: int | None,
    sweeps: int | None,
    seed: int,
    threads: int | None,
    resume: bool,
    input_format: str | None,
    dictionary_format: str | None,
    encoding: str,
) -> None:
    """Learn a parser from a tag dictionary and raw text, from gold trees, or from both."""
    if not (trees or (dictionaries and texts)):
        raise click.UsageError("give --dictionary and --text, or --trees")
    check_writable(output)
    checkpoint = None if is_device(output) else Path(f"{output}.checkpoint")
    dictionary = Dictionary()
    if dictionaries:
        dictionary = read_dictionary(*dictionaries, format=dictionary_format, encoding=encoding)
    unconverted: Counter[str] = Counter()
    gold = []
    for path in trees:
        found = list(read_treebank(path, None, encoding, unconverted))
        if not gold_analyses(found):
            raise InputError("no gold derivations here", path)
        gold += found

    def sentences(tokenizer: Tokenizer) -> Iterator[Sentence]:
        split = None if tokenized else tokenizer
        for path in texts:
            yield from read_input(
                path, split, encoding, brackets=brackets, paragraphs=paragraphs, format=input_format
            )

    with progress_bar() as show:
        try:
            parser = learn.train(
                dictionary,
                sentences,
                trees=gold,
                preset=preset,
                pretrained=pretrained,
                device=device,
                context=context,
                attachments=attachments,
                rules=None if rules is None else RuleSet.load(rules, encoding),
                burn_in=burn_in,
                sweeps=sweeps,
                seed=seed,
                threads=threads,
                checkpoint=checkpoint,
                resume=resume,
                progress=show,
            )
        except KeyboardInterrupt as interruption:
            if checkpoint and checkpoint.exists():
                interruption.add_note("To carry on, add --resume to the same command.")
            raise
    try:
        parser.save(output)
    except KeyboardInterrupt:  # saving takes a moment, and training again would take long
        parser.save(output)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    for reason, count in unconverted.items():
        click.echo(f"Left out {count:,} gold trees: {reason}.", err=True)
    click.echo(f"{parser.report}\nWrote {output}.", err=True)
