"""`ccgctx feedback`: learn a semantic parser from corrections in natural language."""

import json
import os
from dataclasses import replace
from functools import partial
from typing import Any

import click

from ccgctx import feedback as api
from ccgctx._util.errors import InputError
from ccgctx._util.files import check_writable
from ccgctx.cli.common import device_option, encoding_option, progress_bar, seed_option
from ccgctx.feedback.settings import PRESETS, REFERENCES, SYSTEMS, Design, Settings

_count = click.IntRange(1)
_model_argument = click.argument("model_path", metavar="MODEL")
_threshold_option = click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help=f"The least confidence of a parse that is no mere guess.  [default: {Settings.threshold}]",
)
_MOST_LISTED = 5
_SETTINGS_OPTIONS = [
    click.option(
        "--pretrained",
        metavar="NAME|FOLDER",
        help="A Hugging Face encoder, such as FacebookAI/xlm-roberta-base; an extra is needed.",
    ),
    click.option(
        "--preset",
        type=click.Choice(list(PRESETS)),
        default="default",
        help="'paper' has the paper's network and settings, and is far slower.",
    ),
    click.option("--seed-epochs", type=_count, help="Passes over the seed examples alone."),
    click.option("--log-epochs", type=_count, help="Passes over the log."),
    device_option,
    encoding_option,
]


def _settings_options(command: Any) -> Any:
    for option in reversed(_SETTINGS_OPTIONS):
        command = option(command)
    return command


def _settings(preset: str, **epochs: Any) -> Settings:
    return replace(PRESETS[preset], **{name: count for name, count in epochs.items() if count})


@click.group()
def feedback() -> None:
    """Learn a semantic parser from corrections in natural language."""
    # The network is so small that a second thread mostly waits, and starves a busy machine.
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@feedback.command()
@click.option("--examples", required=True, metavar="FILE", help="Seed rows, with gold parses.")
@click.option("--log", metavar="FILE", help="Rows with a predicted parse and feedback on it.")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to write.")
@click.option("--system", type=click.Choice(SYSTEMS), default="full", show_default=True)
@click.option("--vectors", metavar="FILE", help="Word vectors as UTF-8 text, such as GloVe's.")
@seed_option
@_settings_options
def train(
    examples: str,
    log: str | None,
    output: str,
    system: str,
    vectors: str | None,
    seed: int,
    pretrained: str | None,
    device: str,
    encoding: str,
    **settings: Any,
) -> None:
    """Train on seed examples, then on a log of feedback."""
    check_writable(output)
    seed_rows = api.read_examples(examples, encoding)
    log_rows = api.read_log(log, encoding) if log else []
    with progress_bar() as progress:
        training = api.train(
            seed_rows,
            log_rows,
            system=system,
            settings=_settings(**settings),
            seed=seed,
            vectors=vectors,
            pretrained=pretrained,
            device=device,
            progress=progress,
        )
    training.model.save(output)
    summary = f"Wrote {output}, from {len(seed_rows):,} examples and {len(log_rows):,} log rows"
    if log_rows:
        summary += f" ({training.skipped[-1]:,} got no label in the last epoch)"
    click.echo(f"{summary}.", err=True)
    lacking = sum(not row.feedback for row in seed_rows)
    if system == "full" and lacking and training.model.settings.simulated_rows:
        click.echo(
            f'{lacking:,} of the examples have no "feedback", so wrong parses and English '
            "corrections were simulated from their forms.",
            err=True,
        )
    elif system == "full" and lacking == len(seed_rows):
        click.echo(
            'No seed example has "feedback", so the parser had none to learn its wording from.',
            err=True,
        )


@feedback.command()
@_model_argument
@click.argument("file", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print each parse with its confidence.")
@click.option("--log", metavar="FILE", help="Keep to the parses that it confirms and rejects.")
@_threshold_option
@device_option
@encoding_option
def parse(
    model_path: str,
    file: str | None,
    as_json: bool,
    log: str | None,
    threshold: float | None,
    device: str,
    encoding: str,
) -> None:
    """Print a logical form for each line: an utterance, or a JSON row with mentions.

    With --threshold, print ? in place of a guess.
    """
    model, rows = api.Model.load(model_path, device), api.read_utterances(file, encoding)
    verdicts = api.Verdicts.read(log, partial(click.echo, err=True), encoding) if log else None
    answers = model.answer(rows, verdicts, threshold)
    for row, answer in zip(rows, answers, strict=True):
        if as_json:
            click.echo(json.dumps({"utterance": row.utterance, **answer._asdict()}))
        else:
            click.echo(answer.parse if answer.known or threshold is None else "?")
    guesses = [str(number) for number, answer in enumerate(answers, 1) if not answer.known]
    if guesses and not as_json and threshold is None:
        listed = ", ".join(guesses[:_MOST_LISTED]) + "..." * (len(guesses) > _MOST_LISTED)
        click.echo(
            f"The parser does not know {len(guesses):,} of {len(rows):,} requests, and guessed "
            f"(output line {listed}). --json gives each confidence; --threshold hides guesses.",
            err=True,
        )


@feedback.command()
@_model_argument
@click.argument("gold")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
@device_option
@encoding_option
def evaluate(model_path: str, gold: str, as_json: bool, device: str, encoding: str) -> None:
    """Score exact matches against gold parses, in percent."""
    scores = api.evaluate(api.Model.load(model_path, device), api.read_examples(gold, encoding))
    lines = (f"{name.replace('_', ' '):<20}{round(value, 1):>8,}" for name, value in scores.items())
    click.echo(json.dumps(scores) if as_json else "\n".join(lines))


@feedback.command()
@_model_argument
@click.option("--log", required=True, metavar="FILE", help="The log to append to, or to create.")
@_threshold_option
@device_option
def chat(model_path: str, log: str, threshold: float | None, device: str) -> None:
    """Parse, take a correction, parse again, and log and remember it all. Ctrl-D ends."""
    api.chat(api.Model.load(model_path, device), log, threshold=threshold)


@feedback.command()
@_model_argument
@click.argument("file")
@click.option("--row", type=_count, default=1, show_default=True, help="Which row of the log.")
@click.option("-o", "--output", required=True, metavar="PICTURE", help="An SVG, PNG or PDF file.")
@encoding_option
def attention(model_path: str, file: str, row: int, output: str, encoding: str) -> None:
    """Draw where both parsers look while they parse one row of a log."""
    rows = api.read_log(file, encoding)
    if row > len(rows):
        raise InputError(f"there is no row {row:,}, only {len(rows):,}", file)
    api.plot_attention(api.Model.load(model_path), rows[row - 1], output)


@feedback.command()
@click.argument("data")
@click.option("-o", "--output", required=True, metavar="FOLDER", help="For tables and plots.")
@click.option(
    "--system",
    "systems",
    type=click.Choice([*SYSTEMS, *REFERENCES]),
    multiple=True,
    default=[*SYSTEMS, *REFERENCES],
    help="May be repeated.  [default: all]",
)
@click.option("--seeds", type=_count, default=3, show_default=True, help="Runs of each system.")
@click.option("--seed-rows", type=_count, default=Design.seed_rows, show_default=True)
@click.option(
    "--log-rows",
    type=_count,
    multiple=True,
    default=Design.log_sizes,
    show_default=True,
    help="May be repeated.",
)
@click.option("--test-rows", type=_count, default=Design.test_rows, show_default=True)
@click.option("--development-rows", type=_count, default=Design.development_rows, show_default=True)
@click.option("--development", is_flag=True, help="Score the development rows, not the test rows.")
@click.option("--workers", type=_count, help="Local processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster instead.")
@_settings_options
def experiment(
    data: str,
    output: str,
    systems: tuple[str, ...],
    seeds: int,
    seed_rows: int,
    log_rows: tuple[int, ...],
    test_rows: int,
    development_rows: int,
    development: bool,
    workers: int | None,
    scheduler: str | None,
    pretrained: str | None,
    device: str,
    encoding: str,
    **settings: Any,
) -> None:
    """Run the paper's experiment on rows with gold parses. Missing feedback is simulated."""
    rows = api.read_examples(data, encoding)
    with progress_bar() as progress:
        tables = api.run_experiment(
            rows,
            output,
            Design(seed_rows, log_rows, test_rows, development_rows, development),
            systems=systems,
            seeds=seeds,
            settings=_settings(**settings),
            pretrained=pretrained,
            device=device,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    click.echo(tables, nl=False)


@feedback.command()
@click.argument("folder")
def example(folder: str) -> None:
    """Copy the bundled example, on email and biography search, into a folder."""
    click.echo("\n".join(map(str, api.copy_example(folder))))
