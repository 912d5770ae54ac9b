"""Interactions, and the JSON Lines files that hold them."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from ccgctx._util.command_files import note_output
from ccgctx._util.errors import InputError
from ccgctx._util.files import (
    StrPath,
    copy_into,
    display_name,
    is_compressed,
    read_lines,
    text_output,
)
from ccgctx._util.limits import MAX_LINE_CHARACTERS
from ccgctx.feedback.tokens import is_balanced, tokenize

MAX_TOKENS = 250
MAX_CHARACTERS = 5_000
MAX_ROWS = 200_000


@dataclass(frozen=True)
class Mention:
    """An entity named earlier in the conversation."""

    type: str
    text: str


@dataclass(frozen=True)
class Example:
    """One interaction. A text that is absent is empty."""

    utterance: str
    mentions: tuple[Mention, ...] = ()
    parse: str = ""
    predicted: str = ""
    feedback: str = ""
    confirmed: bool = False

    def __post_init__(self) -> None:
        if not self.utterance.strip():
            raise InputError('"utterance" is missing or empty')
        for key in ("utterance", "parse", "predicted", "feedback"):
            _check_text(key, getattr(self, key))
        _check_text("mentions", " ".join(f"{m.type} {m.text}" for m in self.mentions))
        if not is_balanced(tokenize(self.parse)):
            raise InputError('"parse" has brackets that do not match')


def _check_text(key: str, text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f'"{key}" is over {MAX_CHARACTERS:,} characters')
    if len(tokenize(text)) > MAX_TOKENS:
        raise InputError(f'"{key}" is over {MAX_TOKENS} tokens')
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f'"{key}" is not valid Unicode') from error


def read_examples(path: StrPath, encoding: str = "utf-8") -> list[Example]:
    """A seed or test file: every row has a gold `parse`."""
    examples = _read(path, encoding, "gold")
    if not examples:
        raise InputError("no examples", path)
    return examples


def read_log(path: StrPath, encoding: str = "utf-8") -> list[Example]:
    """A log of corrections and confirmations. A `parse` key is not read."""
    return _read(path, encoding, "log")


def salvage_log(path: StrPath) -> tuple[list[Example], list[InputError]]:
    """The rows of a UTF-8 log that a crash may have torn, and an error for each line left out."""
    rows: list[Example] = []
    errors: list[InputError] = []
    try:
        with Path(path).open(encoding="utf-8-sig", errors="surrogateescape") as stream:
            lines = iter(lambda: stream.readline(MAX_LINE_CHARACTERS), "")
            for number, text in enumerate(lines, 1):
                if not (line := text.strip().strip("\0")):
                    continue
                if not (rows or errors) and (not line.startswith("{") or "\0" in line[:2]):
                    raise InputError("not a log in UTF-8, with one JSON object a line", path)
                try:
                    rows.append(_from_row(_decode(line), "log"))
                except InputError as error:
                    errors.append(InputError(error.reason, path, number))
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror or error}", path) from error
    return rows, errors


def read_utterances(path: StrPath | None, encoding: str = "utf-8") -> list[Example]:
    """Plain lines, or JSON rows where there are mentions. `None` reads standard input."""
    return _read(path, encoding, "utterances")


def _read(path: StrPath | None, encoding: str, role: str) -> list[Example]:
    examples: list[Example] = []
    for number, line in read_lines(path, encoding):
        if not line.strip():
            continue
        try:
            if len(examples) == MAX_ROWS:
                raise InputError(f"over {MAX_ROWS:,} rows")
            is_plain = role == "utterances" and not line.lstrip().startswith("{")
            examples.append(Example(line) if is_plain else _from_row(_decode(line), role))
        except InputError as error:
            is_torn = role == "log" and not line.rstrip().endswith("}")
            advice = ". If a crash cut this line short, delete it" * is_torn
            raise InputError(error.reason + advice, display_name(path), number) from error
    return examples


def _decode(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        where = f" at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"not valid JSON{where}; expected one object a line") from error
    if not isinstance(row, dict):
        raise InputError("expected one JSON object a line")
    return {key: value for key, value in row.items() if value is not None}


def _from_row(row: dict[str, Any], role: str) -> Example:
    utterance, mentions = _text(row, "utterance"), _mentions(row.get("mentions", []))
    if role == "utterances":
        return Example(utterance, mentions)
    confirmed = row.get("confirmed", False)
    if not isinstance(confirmed, bool):
        raise InputError('"confirmed" must be true or false, without quotes')
    # Silence is not a rejection: a log row must say what the user made of the parse.
    feedback = _text(row, "feedback", required=role == "log" and "confirmed" not in row)
    predicted = _text(row, "predicted", required=role == "log")
    parse = _text(row, "parse", required=True) if role == "gold" else ""
    return Example(utterance, mentions, parse, predicted, feedback, confirmed)


def _text(row: dict[str, Any], key: str, *, required: bool = False) -> str:
    value = row.get(key, "")
    if not isinstance(value, str):
        raise InputError(f'"{key}" must be a string')
    if required and not value.strip():
        raise InputError(f'"{key}" is missing or empty')
    return value.strip()


def _mentions(items: object) -> tuple[Mention, ...]:
    if not isinstance(items, list) or not all(
        isinstance(item, dict) and all(isinstance(item.get(key), str) for key in ("type", "text"))
        for item in items
    ):
        raise InputError('"mentions" must be a list like [{"type": "person", "text": "Ada"}]')
    return tuple(Mention(item["type"].strip(), item["text"]) for item in items)


def _to_line(example: Example) -> str:
    row = {key: value for key, value in asdict(example).items() if value}
    if example.predicted and not example.feedback:
        row["confirmed"] = example.confirmed
    return json.dumps(row, ensure_ascii=False) + "\n"


def write_examples(path: StrPath, examples: Iterable[Example]) -> None:
    with text_output(path) as stream:
        stream.writelines(map(_to_line, examples))


def copy_example(folder: StrPath) -> list[Path]:
    """Write the bundled seed, log and test files into `folder`, but never over another file."""
    bundled = Path(str(files("ccgctx.corpora"))) / "feedback"
    return copy_into(folder, [bundled / f"{name}.jsonl" for name in ("seed", "log", "test")])


def append_to_log(path: StrPath, *examples: Example) -> None:
    """Add rows in one write, which is on the disk when this returns. Creates a missing log."""
    if is_compressed(path):
        raise InputError("cannot append to a compressed log", path)
    note_output(path)
    try:
        with Path(path).open("a+b") as stream:
            stream.seek(max(stream.tell() - 1, 0))
            # An editor or a power cut may have left the last line open.
            start = b"" if stream.read(1) in (b"", b"\n") else b"\n"
            stream.write(start + "".join(map(_to_line, examples)).encode())
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        raise InputError(f"cannot write: {error.strerror or error}", path) from error
