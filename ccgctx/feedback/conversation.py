"""A conversation in which a user corrects the parser, and every verdict goes to a log."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ccgctx._util.command_files import note_output
from ccgctx._util.errors import InputError
from ccgctx._util.files import StrPath, is_compressed
from ccgctx.feedback.data import Example, Mention, append_to_log
from ccgctx.feedback.model import Model
from ccgctx.feedback.verdicts import Verdicts

_HELP = (
    "Type a request. Then answer its parse with a correction, with yes or no, or with nothing to\n"
    "move on. '/mention person Ada Byron' names an earlier entity; '/forget' drops them all.\n"
    "'/undo' goes back from a revision to the parse before it, so that you can confirm that."
)
_YES = (
    "y|yes|yeah|yep|yup|ok|okay|sure|exactly|perfect|great|thats it"
    "|(thats |that is |it is |its |looks |all )?(right|correct|good|fine)"
)
_NO = "n|no|nope|nah|try again|not that|(thats |that is )?(wrong|incorrect|not it|not right)"
_MOVE_ON = "|never ?mind|forget it|quit|exit"
_POLITE = "please|thanks|thank you"
_NO_OTHER = "I have no parse of this request that has not been rejected."

Ask = Callable[[str], str]
Say = Callable[[str], object]


def chat(
    model: Model, log: StrPath, ask: Ask = input, say: Say = print, threshold: float | None = None
) -> None:
    """Talk until `ask` raises `EOFError`. A verdict is on the disk before it is acted on.

    The verdicts already in the log hold too. Under `threshold`, a parse is called a guess.
    """
    note_output(log)
    is_begun = Path(log).is_file() and not is_compressed(log)
    verdicts = Verdicts.salvaged(log, say) if is_begun else Verdicts()
    conversation = _Conversation(model, log, verdicts, threshold, ask, say)
    append_to_log(log)
    model.parse(["hello"])  # an encoder loads now, and not in the first turn
    say(_HELP)
    mentions: tuple[Mention, ...] = ()
    while True:
        try:
            line = ask("request> ").strip()
            if line.startswith("/"):
                mentions = _obey(line, mentions)
            elif line:
                conversation.discuss(Example(line, mentions))
        except InputError as error:
            if error.path is not None:  # the log cannot be written, so going on would lose rows
                raise
            say(f"Error: {error}")
        except EOFError:
            return


def _verdict(answer: str) -> bool | None:
    """True for a plain yes, False for a plain no, and None for a correction."""
    words = " ".join(re.findall(r"\w+", answer.casefold().replace("’", "").replace("'", "")))
    if re.fullmatch(f"(({_YES}|{_POLITE}) )+", f"{words} "):
        return True
    return False if re.fullmatch(f"(({_NO}|{_POLITE}) )+", f"{words} ") else None


def _obey(command: str, mentions: tuple[Mention, ...]) -> tuple[Mention, ...]:
    match command.split(maxsplit=2):
        case ["/mention", kind, text]:
            return (*mentions, Mention(kind, text))
        case ["/forget"]:
            return ()
    raise InputError("the commands are /mention TYPE TEXT and /forget")


@dataclass(frozen=True)
class _Conversation:
    model: Model
    log: StrPath
    verdicts: Verdicts
    threshold: float | None
    ask: Ask
    say: Say

    def discuss(self, request: Example) -> None:
        [(parse, confidence, known)] = self.model.answer([request], self.verdicts, self.threshold)
        if parse:
            if not known:
                self.say("I do not know what that means. This is only a guess.")
            self.say(f"parse: {parse}")
            confirmed = self.verdicts.confirmed(request)
            self.say(f"confidence: {'confirmed before' if confirmed else f'{confidence:.2f}'}")
        earlier: list[str] = []
        while parse:
            answer = self.ask("correction> ").strip()
            if re.fullmatch(_MOVE_ON, answer.casefold().removesuffix(".")):
                return
            if answer == "/undo" and earlier:
                self.say(f"parse: {(parse := earlier.pop())}")
                self.say("It stays rejected unless you say yes.")
                continue
            if re.match(r"/\w+( |$)|\W+$", answer):  # a command or an emoji rejects nothing
                self.say("Answer with a correction, yes or no, or move on with an empty line.")
                continue
            verdict = _verdict(answer)
            feedback = answer if verdict is None else ""
            row = replace(request, predicted=parse, feedback=feedback, confirmed=bool(verdict))
            append_to_log(self.log, row)
            self.verdicts.add(row)
            if verdict:
                return
            earlier.append(parse)
            [parse] = self.model.revise([row], self.verdicts)
            if parse:
                self.say(f"revised: {parse}")
        self.say(_NO_OTHER)
