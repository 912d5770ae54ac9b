"""Options and progress bars that several commands share."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click

from ccgctx._util.arrivals import as_they_arrive
from ccgctx._util.command_files import set_encoding
from ccgctx._util.files import may_pause
from ccgctx._util.progress import Progress
from ccgctx.treebank import INPUT_FORMATS

Item = TypeVar("Item")


def _shared_encoding(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str:
    """Record each `FILE=NAME`, and return the encoding of the other files."""
    shared = "utf-8"
    for value in values:
        path, _sign, name = value.rpartition("=")
        if not path:
            shared = name
        elif path == "-" or Path(path).expanduser().exists():
            set_encoding(os.fspath(Path(path).expanduser()), name)
        else:
            raise click.BadParameter(f"there is no file '{path}'")
    return shared


encoding_option = click.option(
    "--encoding",
    metavar="[FILE=]NAME",
    multiple=True,
    callback=_shared_encoding,
    help="Encoding of one input file or folder, or of all; repeatable.  [default: utf-8]",
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Random seed."
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1),
    help="Threads to use; results do not depend on it.  [default: every core]",
)
device_option = click.option(
    "--device",
    default="cpu",
    show_default=True,
    help="Where torch runs its networks, such as cuda or mps.",
)
brackets_option = click.option(
    "--brackets", is_flag=True, help="Obey corrections in the text: [[a phrase]], [[word :: N]]."
)
paragraphs_option = click.option(
    "--paragraphs", is_flag=True, help="Split running or hard-wrapped text into sentences."
)
text_format_option = click.option(
    "--input-format",
    type=click.Choice(INPUT_FORMATS),
    help="Format of the text.  [default: by its first lines]",
)
tokenized_option = click.option(
    "--tokenized", is_flag=True, help="Split the text on whitespace only."
)


def answered_runs(items: Iterable[Item], file: str | None) -> Iterator[Iterable[Item]]:
    """What was read from `file`, in runs. Output is flushed before waiting for the next run."""
    for run in as_they_arrive(items) if may_pause(file) else [items]:
        yield run
        sys.stdout.flush()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, moved by calling `show(stage, done, total, detail)`."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn
    from rich.progress import Progress as Bar
    from rich.text import Text

    bar = Bar(TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    task = bar.add_task("reading", total=None)
    with Live(bar, console=Console(stderr=True), transient=True) as live:

        def show(stage: str, done: int, total: int, detail: str) -> None:
            bar.update(task, description=stage, completed=done, total=total)
            live.update(Group(bar, Text(detail)))  # on its own line, so that none is cut off

        yield show
