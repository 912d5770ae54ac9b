"""The command line: arguments, progress and messages."""

import errno
import gc
import importlib
import io
import os
import signal
import sys
import warnings
from contextlib import suppress

import click

from ccgctx._util.command_files import guarded, note_output
from ccgctx._util.errors import CcgctxError
from ccgctx.cli.ending import INTERRUPTED, catch_ctrl_c, leave

_WRITE_FAILURES = {errno.ENOSPC: "the disk is full", errno.EBADF: "standard output is closed"}

# Command -> the module of this package that defines a function of that name.
_COMMANDS = {
    "demo": "demo",
    "dictionary": "treebanks",
    "train": "train",
    "parse": "parse",
    "supertag": "parse",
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

    def invoke(self, ctx: click.Context) -> None:
        """Run any command under the guard, with its warnings and errors as plain lines."""
        try:
            with guarded(), warnings.catch_warnings():
                warnings.showwarning = _show_warning
                with suppress(io.UnsupportedOperation):
                    note_output(sys.stdout.fileno(), "<stdout>")
                try:
                    super().invoke(ctx)
                finally:
                    # Now, while a failure can still be reported; but Ctrl-C waits for no reader.
                    if not isinstance(sys.exception(), KeyboardInterrupt):
                        sys.stdout.flush()
        except CcgctxError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt as interruption:
            click.echo(
                " ".join(["Interrupted.", *getattr(interruption, "__notes__", ())]), err=True
            )
            raise SystemExit(INTERRUPTED) from None


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    click.echo(f"Warning: {' '.join(str(message).splitlines())}", err=True)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ccgctx")
def cli() -> None:
    """Learn a CCG parser from a tag dictionary and raw text."""
    # The command is imported by now. From here on, Ctrl-C may have something to tidy up.
    if signal.getsignal(signal.SIGINT) == signal.SIG_DFL:
        catch_ctrl_c()


def main() -> None:
    # Our own threads fill the cores, so scipy and worker processes need no BLAS pool.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Derivations are many small objects without cycles; sweeping them so often is wasted.
    gc.set_threshold(500_000)
    # NLTK imports these if it can, for parts that we never call, and takes thrice as long to start.
    for unused in ("sklearn", "scipy.stats"):
        sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
    _replace_closed_streams()
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")  # type: ignore[union-attr]
    try:
        cli(prog_name="ccgctx")
    except SystemExit as ending:
        if isinstance(ending.code, int) and ending.code:
            leave(ending.code)  # other threads may still be parsing or reading
        gc.freeze()  # or Python would sweep every object once more as it exits
        raise
    except OSError as error:
        failure = _WRITE_FAILURES.get(error.errno or 0)
        click.echo(f"Error: cannot write: {failure}" if failure else f"Error: {error}", err=True)
        leave(1)


def _replace_closed_streams() -> None:
    """Closed input and output get streams that fail when used; messages are dropped."""
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY))
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
