"""Options and progress bars that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

encoding_option = click.option(
    "--encoding", default="utf-8", show_default=True, help="Encoding of the input files."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Random seed."
)
threads_option = click.option(
    "--threads",
    type=click.IntRange(1),
    help="Threads to use; results do not depend on it.  [default: every core]",
)
tokenized_option = click.option(
    "--tokenized", is_flag=True, help="Split the text on whitespace only."
)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int, str], None]]:
    """A bar on standard error, moved by calling `show(stage, done, total, detail)`."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=12),
        MofNCompleteColumn(),
        TextColumn("{task.fields[detail]}", markup=False),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("reading", total=None, detail="")

        def show(stage: str, done: int, total: int, detail: str) -> None:
            bar.update(task, description=stage, completed=done, total=total, detail=detail)

        yield show
