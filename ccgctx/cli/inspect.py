"""`inspect`."""

import json
from collections.abc import Iterable, Iterator, Sequence

import click

from ccgctx.analysis import inspection
from ccgctx.grammar.drawing.text import display_width, visible
from ccgctx.model.report import MIDDLE_LENGTHS
from ccgctx.parser import Parser
from ccgctx.text.bracketed import Bracketed


@click.command()
@click.argument("model")
@click.argument("words", nargs=-1)
@click.option(
    "--category", "categories", multiple=True, help="Show a category's rules and contexts."
)
@click.option(
    "--sentence",
    "sentences",
    multiple=True,
    help="Say which words forced a fallback; it may hold [[ ]].",
)
@click.option("--unsupported", is_flag=True, help="List the entries that the text never used.")
@click.option("--curves", is_flag=True, help="List each sweep's figures.")
def inspect(
    model: str,
    words: tuple[str, ...],
    categories: tuple[str, ...],
    sentences: tuple[str, ...],
    unsupported: bool,
    curves: bool,
) -> None:
    """Show what MODEL has learned: a summary, or the categories of WORDS."""
    parser = Parser.load(model)
    sections = [_word(parser, word) for word in words]
    sections += [_category(parser, category) for category in categories]
    sections += [_sentence(parser, sentence) for sentence in sentences]
    if unsupported:
        entries = inspection.unsupported_entries(parser)
        rows = [(word, frequency, category) for word, category, frequency in entries]
        sections.append(_table([("word", "in text", "unused category"), *rows]))
    if curves:
        sections.append(_curves(parser))
    click.echo("\n\n".join("\n".join(lines) for lines in sections or [_summary(parser)]))


def _summary(parser: Parser) -> Iterator[str]:
    tables, dictionary = parser.model.tables, parser.dictionary
    yield f"Dictionary: {len(dictionary):,} words, {dictionary.entry_count:,} entries."
    yield (
        f"Grammar: {tables.tag_count:,} supertags, {len(tables.categories):,} categories, "
        f"{tables.first_terminal:,} rules."
    )
    if pretrained := parser.model.pretrained:
        revision = pretrained.record.revision
        yield f"Encoder: {visible(pretrained.record.name)}" + f", revision {revision}" * bool(
            revision
        )
    yield str(parser.report)
    yield "Settings:"
    settings = parser.settings.to_dict()
    settings["rules"] = ", ".join(settings["rules"])
    yield from _table(
        ("", name, value if isinstance(value, str) else json.dumps(value))
        for name, value in settings.items()
    )


def _word(parser: Parser, word: str) -> Iterator[str]:
    if not word.strip():
        raise click.BadParameter("a word cannot be empty", param_hint="WORDS")
    entry, remarks = parser.dictionary.match(word), []
    if not parser.dictionary.find(word):
        remarks.append(f"by the pattern {entry}" if entry else "not in the dictionary")
    if entry in parser.dictionary.complete:
        remarks.append("takes only these")
    yield visible(word + f"  ({'; '.join(remarks)})" * bool(remarks))
    rows = [
        (
            "",
            f"{row.probability:.1%}",
            f"{row.uses:,.1f}",
            "yes" if row.listed else "no",
            row.category,
        )
        for row in inspection.word_categories(parser, word)
    ]
    yield from _table([("", "probability", "uses", "listed", "category"), *rows])


def _category(parser: Parser, text: str) -> Iterator[str]:
    category, uses, *lists = inspection.category_profile(parser, text)
    yield f"{category}: {uses:,.1f} uses in the training text"
    titles = ("Built from", "Words", "Supertag before", "Supertag after")
    for title, shares in zip(titles, lists, strict=True):
        if shares:
            yield f"  {title}"
            yield from (f"  {share:8.1%}  {visible(name)}" for name, share in shares)


def _sentence(parser: Parser, text: str) -> Iterator[str]:
    yield visible(text)
    sentence = Bracketed.parse(text, parser.split)
    blamed = inspection.blame(parser, sentence)
    if blamed is None:
        culprits = (
            "the rules or the brackets" if sentence.spans or sentence.corrections else "the rules"
        )
        yield f"  has no parse whatever its words' categories: {culprits} are to blame"
    elif not blamed:
        yield "  parses without a fallback"
        analysis = parser.parse(sentence)
        for position in analysis.unlisted:
            leaf = analysis.derivation.leaves()[position - 1]
            yield f"  word {position}, '{visible(leaf.word)}', takes the unlisted {leaf.category}"
    for position, word, needs in blamed or ():
        yield f"  word {position}, '{visible(word)}', lacks a category such as {needs}"


def _curves(parser: Parser) -> Iterator[str]:
    middle = "changed, {}-{} words".format(*MIDDLE_LENGTHS)
    rows = [
        (number, used, f"{log_probability:.0f}", *(f"{share:.1%}" for share in shares))
        for number, (used, log_probability, *shares) in enumerate(parser.report.history, 1)
    ]
    return _table([("sweep", "sentences", "log probability", "accepted", "changed", middle), *rows])


def _table(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    cells = [[visible(str(cell)) for cell in row] for row in rows]
    widths = [max(map(display_width, column)) for column in zip(*cells, strict=True)]
    for *leading, last in cells:
        padded = (
            cell + " " * (width - display_width(cell))
            for cell, width in zip(leading, widths, strict=False)
        )
        yield "  ".join([*padded, last])
