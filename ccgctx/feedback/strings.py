"""Writing a form's strings as the user typed them, with the notation's escapes.

Tokens lose the spacing and the quotes of a request, so a copied value is looked up in its text.
"""

import re
from collections.abc import Sequence

from ccgctx.feedback.tokens import CLOSER_OF, QUOTE_MARKS, STRING_PIECE, Form, name_words, render

_QUOTES = {mark.strip("…") for mark in QUOTE_MARKS}


def restore_strings(form: Form, texts: Sequence[str], *, escapes: bool) -> Form:
    """With `escapes`, a backslash guards a quote and itself. Without, a quote is doubled."""
    restored: list[str] = []
    start = 0
    for at, token in enumerate(form):
        if token in QUOTE_MARKS and token in CLOSER_OF:
            start = at
        elif token in QUOTE_MARKS:
            quote, body = token[-1], form[start + 1 : at]
            if text := next(filter(None, (_find(body, text) for text in texts)), ""):
                text = text.replace("\\", "\\\\") if escapes else text
                text = text.replace(quote, "\\" + quote if escapes else 2 * quote)
            else:
                text = _guard(render(form[start : at + 1])[1:-1], quote, escapes)
            restored[len(restored) - len(body) :] = STRING_PIECE.findall(text)
        restored.append(token)
    return tuple(restored)


def _find(body: Form, text: str) -> str:
    """The stretch of `text` that has these tokens, but for spaces and marks; or nothing."""
    if not body or not (_is_firm(body[0]) and _is_firm(body[-1])):
        return ""
    wanted = [*filter(_is_firm, body)]
    pieces = [
        piece for piece in STRING_PIECE.finditer(text) if name_words(piece[0]) or piece[0] in wanted
    ]
    words = [piece[0] for piece in pieces]
    for first in range(len(words)):
        if words[first : first + len(wanted)] == wanted:
            start, end = pieces[first].start(), pieces[first + len(wanted) - 1].end()
            # A quotation that opens or closes in the value belongs to it whole.
            inside = STRING_PIECE.findall(text[start:end])
            open_quotes = tuple(quote for quote in _QUOTES if inside.count(quote) % 2)
            if text.startswith(open_quotes, end):
                return text[start : end + 1]
            return text[start - text.endswith(open_quotes, 0, start) : end]
    return ""


def _is_firm(token: str) -> bool:
    return not (token.isspace() or token in _QUOTES)


def _guard(text: str, quote: str, escapes: bool) -> str:
    """Escape whatever would end the string too soon or too late, and is not escaped yet."""
    if escapes:
        return re.sub(rf"(\\.)|[{quote}\\]", lambda found: found[1] or "\\" + found[0], text)
    return re.sub(f"{quote}{{1,2}}", 2 * quote, text)
