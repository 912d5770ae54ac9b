"""A conversation in which a user corrects the parser, and every verdict goes to a log."""

from collections.abc import Callable
from dataclasses import replace

from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath
from ccgctx.feedback.data import Example, Mention, append_to_log
from ccgctx.feedback.model import Model

_HELP = (
    "Type a request. Then answer its parse with a correction, with yes or no, or with nothing to\n"
    "move on. '/mention person Ada Byron' names an earlier entity; '/forget' drops them all."
)
_VERDICTS = {"y": True, "yes": True, "n": False, "no": False}

Ask = Callable[[str], str]
Say = Callable[[str], object]


def chat(model: Model, log: StrPath, ask: Ask = input, say: Say = print) -> None:
    """Talk until `ask` raises `EOFError`. A verdict is on the disk before it is acted on."""
    append_to_log(log)
    say(_HELP)
    mentions: tuple[Mention, ...] = ()
    while True:
        try:
            line = ask("request> ").strip()
            if line.startswith("/"):
                mentions = _obey(line, mentions)
            elif line:
                _discuss(model, Example(line, mentions), log, ask, say)
        except InputError as error:
            if error.path is not None:  # the log cannot be written, so going on would lose rows
                raise
            say(f"Error: {error}")
        except EOFError:
            return


def _obey(command: str, mentions: tuple[Mention, ...]) -> tuple[Mention, ...]:
    match command.split(maxsplit=2):
        case ["/mention", kind, text]:
            return (*mentions, Mention(kind, text))
        case ["/forget"]:
            return ()
    raise InputError("the commands are /mention TYPE TEXT and /forget")


def _discuss(model: Model, request: Example, log: StrPath, ask: Ask, say: Say) -> None:
    [parse] = model.parse([request])
    say(f"parse: {parse}")
    while answer := ask("correction> ").strip():
        verdict = _VERDICTS.get(answer.casefold().rstrip(".!"))
        feedback = answer if verdict is None else ""
        row = replace(request, predicted=parse, feedback=feedback, confirmed=bool(verdict))
        append_to_log(log, row)
        if verdict:
            return
        [parse] = model.revise([row])
        say(f"revised: {parse}")
