"""The command line: arguments, progress and messages."""

import errno
import gc
import importlib
import os
import sys

import click

from ccgctx._util.errors import CcgctxError

# Command -> the module of this package that defines a function of that name.
_COMMANDS = {
    "demo": "demo",
    "dictionary": "treebanks",
    "train": "train",
    "parse": "parse",
    "evaluate": "evaluate",
    "score": "evaluate",
    "inspect": "inspect",
    "suggest": "suggest",
    "convert": "treebanks",
    "experiment": "experiment",
    "feedback": "feedback",
}


class _LazyGroup(click.Group):
    """Imports only the command that runs, which keeps start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{_COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CcgctxError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            raise click.ClickException("cannot write: the disk is full") from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ccgctx")
def cli() -> None:
    """Learn a CCG parser from a tag dictionary and raw text."""


def main() -> None:
    # Our own threads fill the cores, so scipy and worker processes need no BLAS pool.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Derivations are many small objects without cycles; sweeping them so often is wasted.
    gc.set_threshold(50_000)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    cli(prog_name="ccgctx")
