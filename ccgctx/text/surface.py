"""How a sentence's words stood in its text."""

import re
import unicodedata

from ccgctx.grammar.dictionary import JOINER
from ccgctx.text.fusion import written
from ccgctx.text.sentence import Sentence

# Between digits it marks a range, and beside a slash it belongs to an address.
_JOINER_FOR_SPACE = re.compile(rf"(?<=[^/\d{JOINER}]){JOINER}(?=\w)|(?<=\d){JOINER}(?=[^\W\d])")
_GAP = re.compile(r"[\s\u200b\ufeff]*")


def surface_forms(sentence: Sentence) -> tuple[list[str], list[int]]:
    """Each word as it was written, and which words, counted from 0, had no space after them.

    `New~York` is `New York` again. Accents are composed, and any spaces become one.
    """
    forms = list(sentence.words)
    glued: list[int] = []
    if sentence.comments or sentence.other_rows or sentence.columns.keys() & {"misc", "relation"}:
        pass  # read from CoNLL-U, which has true forms and says where the spaces are
    elif sentence.text and (found := _align(sentence)):
        forms, glued = found
    else:
        forms = [_JOINER_FOR_SPACE.sub(" ", form) if JOINER in form else form for form in forms]
    whole = "|".join(forms)
    return forms if _tidy(whole) == whole and " " not in whole else [*map(_tidy, forms)], glued


def _align(sentence: Sentence) -> tuple[list[str], list[int]] | None:
    """`None` if the text does not spell the words."""
    text = sentence.text
    forms: list[str] = []
    glued = []
    end = 0
    for given in sentence.words:
        if not (word := written(given)):
            forms.append(given)
            continue
        gap = _GAP.match(text, end)
        start = gap.end() if gap else end
        if forms and start == end:
            glued.append(len(forms) - 1)
        if text.startswith(word, start):
            end = start + len(word)
        elif JOINER in word.strip(JOINER) and (match := _spaced(word).match(text, start)):
            end = match.end()
        else:
            return None
        forms.append(text[start:end] if word is given else given)
    return forms, glued


def _spaced(word: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{JOINER}|\s*)".join(map(re.escape, word.split(JOINER))))


def _tidy(form: str) -> str:
    return unicodedata.normalize("NFC", " ".join(form.split()))
