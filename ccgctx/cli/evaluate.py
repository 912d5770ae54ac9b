"""`evaluate` and `score`."""

import json
from typing import Any

import click

from ccgctx.analysis.evaluation import TOKEN_ACCURACIES, UD_SCORES, compare
from ccgctx.analysis.evaluation import evaluate as evaluate_parser
from ccgctx.analysis.evaluation import score as score_output
from ccgctx.cli.common import device_option, encoding_option, threads_option
from ccgctx.formats.dictionaries import read_dictionary
from ccgctx.treebank import TREEBANK_FORMATS, read_sentences

_LABELS = {
    "uas": "UAS",
    "las": "LAS",
    "upos_accuracy": "UPOS accuracy",
    "dependency_accuracy": "Dependency accuracy",
    "dependency_accuracy_no_punctuation": "  without punctuation",
    "supertag_accuracy": "Supertag accuracy",
    "labelled_accuracy": "Labelled accuracy",
    "root_accuracy": "Root accuracy",
    "dependency_f1": "Pred-arg F1, labelled",
    "unlabelled_dependency_f1": "  unlabelled",
    "coverage": "Coverage",
}
_json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
_details_option = click.option(
    "--details",
    is_flag=True,
    help="Add 95% intervals, accuracy by length and by known word, and supertag confusions.",
)
_gold_format_option = click.option(
    "--gold-format",
    type=click.Choice(TREEBANK_FORMATS),
    help="Format of GOLD.  [default: by its name or first lines]",
)


@click.command()
@click.argument("model")
@click.argument("gold")
@_json_option
@_details_option
@_gold_format_option
@encoding_option
@device_option
@threads_option
def evaluate(
    model: str,
    gold: str,
    as_json: bool,
    details: bool,
    gold_format: str | None,
    encoding: str,
    device: str,
    threads: int | None,
) -> None:
    """Parse the sentences of the treebank GOLD and score the result."""
    from ccgctx.parser import Parser

    sentences = read_sentences(gold, gold_format, encoding)
    scores = evaluate_parser(Parser.load(model, device), sentences, threads)
    _show(scores.to_dict(details=details), as_json)


@click.command()
@click.argument("gold")
@click.argument("predicted")
@_json_option
@_details_option
@click.option("--against", metavar="FILE", help="A second output, for a paired test.")
@click.option("--dictionary", metavar="FILE", help="Tells known words from unknown in --details.")
@_gold_format_option
@encoding_option
def score(
    gold: str,
    predicted: str,
    as_json: bool,
    details: bool,
    against: str | None,
    dictionary: str | None,
    gold_format: str | None,
    encoding: str,
) -> None:
    """Score any parser's output, PREDICTED (- for standard input), against the treebank GOLD."""
    sentences = list(read_sentences(gold, gold_format, encoding))
    scores = score_output(
        sentences,
        read_sentences(predicted, encoding=encoding),
        read_dictionary(dictionary, encoding=encoding) if dictionary else None,
    )
    figures = scores.to_dict(details=details or bool(dictionary))
    if against:
        other = score_output(sentences, read_sentences(against, encoding=encoding))
        tests = compare(scores, other)
        figures["comparison"] = {name: test._asdict() for name, test in tests.items()}
    _show(figures, as_json)


def _show(figures: dict[str, Any], as_json: bool) -> None:
    click.echo(json.dumps(figures) if as_json else format_figures(figures))


def format_figures(figures: dict[str, Any]) -> str:
    """`Scores.to_dict` as a table for people."""
    lines = [f"{figures['sentences']:,} sentences, {figures['tokens']:,} tokens"]
    lines += figures.get("notes", ())
    for name, label in _LABELS.items():
        if name in UD_SCORES and figures[name] is None:
            continue
        interval = figures.get("intervals", {}).get(name)
        spread = "   95% interval {:.2f} to {:.2f}".format(*interval) if interval else ""
        lines.append(f"{label:<22}{_percent(figures[name]):>8}{spread}")
    for key, title in (("by_length", "Length"), ("by_word", "Words")):
        if figures.get(key):
            lines.append(f"\n{title:<9}   Tokens      Heads  No punct.  Supertags   Labelled")
            lines += [
                f"{label:<9}{row['tokens']:>9,}"
                + "".join(f"{_percent(row[name]):>11}" for name in TOKEN_ACCURACIES)
                for label, row in figures[key].items()
            ]
    if figures.get("confusions"):
        lines.append("\nCommonest supertag errors, gold -> predicted")
        lines += [
            "{count:>7,}  {gold} -> {predicted}".format(**row) for row in figures["confusions"]
        ]
    if "comparison" in figures:
        lines.append("\nGain over the second output")
        lines += [
            f"{_LABELS[name]:<22}{test['difference']:>+8.2f}"
            + "   95% interval {:+.2f} to {:+.2f}".format(*test["interval"])
            + f"   p = {test['p_value']:.4f}"
            for name, test in figures["comparison"].items()
        ]
    return "\n".join(lines)


def _percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.2f}%"
