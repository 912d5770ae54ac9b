"""Splitting text and logical forms into tokens, printing them again, and matching brackets.

Utterances and forms share one tokeniser, so that a word of one can be copied into the other.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

Form = tuple[str, ...]
"""A logical form as tokens. Two forms are the same if these are equal."""

# A string's delimiters carry a mark, which tells them from each other and from stray quotes.
_QUOTES = {f"{quote}…": f"…{quote}" for quote in "\"'`"}
BRACKETS = {"(": ")", "[": "]", "{": "}"}
CLOSER_OF = BRACKETS | _QUOTES
QUOTE_MARKS = {*_QUOTES, *_QUOTES.values()}
END = "<end>"

_LETTER = r"[\w\u0300-\u036f\u0900-\u0963]"  # \w leaves out combining marks
_WORD = (
    rf"(?:(?<!\w)(?:[$@#?:\\]|[-.](?=\d)))?{_LETTER}+"
    rf"(?:(?:[-.:/@&]|['’](?!s\b)){_LETTER}+)*"
)
_OPERATOR = r"<=>|->>|[<>!=:]=|<>|->|=>|::|:-|\\\+|\|\||&&|\^\^|\*\*|<<|>>"
_IRI = r"<\w+://[^\s<>]*>"
_PIECE = rf"(?<=\w)['’]s\b|{_IRI}|{_WORD}|{_OPERATOR}|\S"
_STRING = r"""(?<!\w)(?P<quote>["'`])(?P<body>(?:\\.|(?P=quote){2}|(?!(?P=quote)).)*+)(?P=quote)"""
_OUTSIDE = re.compile(rf"{_STRING}|{_PIECE}", re.DOTALL)
# In a string all spacing is kept; only a single space between two words goes without saying.
STRING_PIECE = re.compile(rf"{_PIECE}|(?!(?<=\w) \w)\s+")
_JOINS_LEFT = {".", ";", "?", "'s", "’s", "'", "’", '"', "`"}
_WORD_CHARACTER = re.compile(r"\w")


@lru_cache(maxsize=1 << 16)
def tokenize(text: str) -> Form:
    """Words, operators and brackets. A quoted string gives its two delimiters and its words."""
    tokens: list[str] = []
    for match in _OUTSIDE.finditer(text):
        if quote := match["quote"]:
            tokens += [f"{quote}…", *STRING_PIECE.findall(match["body"]), f"…{quote}"]
        else:
            tokens.append(match[0])
    return tuple(tokens)


def render(form: Iterable[str]) -> str:
    """The text of a form: strings exactly as they were written, other tokens spaced evenly."""
    text, quoted = "", False
    for token in form:
        if token in _QUOTES:
            text, quoted = f"{text} {token[0]}", True
        elif token in _QUOTES.values():
            text, quoted = text + token[1], False
        elif quoted:
            between_words = _WORD_CHARACTER.match(text[-1]) and _WORD_CHARACTER.match(token)
            text += f" {token}" if between_words else token
        else:
            joins = token == "," or (token in _JOINS_LEFT and text[-1:].isalnum())
            text += token if joins else f" {token}"
    return text.lstrip()


@lru_cache(maxsize=1 << 16)
def name_words(token: str) -> tuple[str, ...]:
    """The words of a name such as `timeRange`, `movie_type` or `T1.id`, in lower case."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", token).casefold()))


Stack = tuple[str, ...]
"""The closers that a prefix of a form still owes, the innermost last."""

# One token of each kind that the bracket rules tell apart. The first is for padding and markers.
KINDS = ("<never>", "word", " ", END, *CLOSER_OF, *CLOSER_OF.values())


def kind_of(token: str) -> int:
    """An index into `KINDS`."""
    if token in KINDS:
        return KINDS.index(token)
    return KINDS.index(" " if token.isspace() else "word")


@lru_cache(maxsize=1 << 16)
def push(stack: Stack, token: str) -> Stack | None:
    """The stack after `token`, or None if the token cannot come here."""
    if stack and token == stack[-1]:
        return stack[:-1]
    if stack and stack[-1] in _QUOTES.values():
        return None if token == END or token in _QUOTES or token in _QUOTES.values() else stack
    if token in CLOSER_OF:
        return (*stack, CLOSER_OF[token])
    if token.isspace() or token in CLOSER_OF.values() or (token == END and stack):
        return None
    return stack


@lru_cache(maxsize=1 << 14)
def allowed_kinds(stack: Stack, written: int, limit: int) -> bytes:
    """For each of `KINDS`, whether it can come next in a form of 1 to `limit` tokens."""

    def allowed(token: str) -> bool:
        after = push(stack, token)
        if after is None:
            return False
        return written > 0 if token == END else written + 1 + len(after) <= limit

    return bytes([False, *map(allowed, KINDS[1:])])


def is_balanced(form: Form) -> bool:
    stack: Stack | None = ()
    for token in form:
        stack = None if stack is None else push(stack, token)
    return stack == ()
