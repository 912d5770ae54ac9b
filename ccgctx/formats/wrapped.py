"""Running or hard-wrapped text: its lines joined into paragraphs, and those cut into sentences."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, pairwise

from ccgctx._util.errors import warn
from ccgctx._util.files import Lines
from ccgctx.grammar.drawing.text import display_width
from ccgctx.text.inputs import Split
from ccgctx.text.paragraphs import SentenceSplitter, is_final_mark
from ccgctx.text.tokenize import UNSPACED

Numbered = tuple[int, str]

_SAMPLE_CHARACTERS = 300_000
_WIDEST_WRAP = 160
_FULL_LINE = 0.6
"""A line with this share of the text's width was probably broken for want of room."""
_NO_SPACE = f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]"
_ITEM = re.compile(r"\s*([-*•–—]|#+|\d{1,2}\))\s")
_BROKEN_WORD = re.compile(r"(\w{1,40})[-\xad‐]$")
_SENTENCE_INSIDE = re.compile(
    r"(?<!\S)([^\W\d]{3,})[.!?][\"'”’»)]* +[\"“«¿¡]?([^\W\d])|[。।؟]\s*\w"
)
_STOP_INSIDE = re.compile(r"[.!?。।؟].")  # much quicker to look for
_HINT_AT_LINES = (20, 200, 2_000)


def wrapped_sentences(lines: Lines, split: Split, brackets: bool) -> Iterator[Numbered]:
    """Each sentence, with the line on which it starts. The text's opening is read first."""
    numbered = ((lines.number, line.rstrip()) for line in lines)
    opening, size = [], 0
    for number, line in numbered:
        opening.append((number, line))
        size += len(line) + 1
        if size > _SAMPLE_CHARACTERS:
            break
    widths = sorted(display_width(line[: 2 * _WIDEST_WRAP]) for _, line in opening if line)
    width = widths[len(widths) * 9 // 10] if widths else 0
    sample = "\n".join(line for _, line in opening)[:_SAMPLE_CHARACTERS]
    sentences, words = SentenceSplitter(sample, split), set(re.findall(r"\w+", sample.lower()))
    for paragraph in _paragraphs(chain(opening, numbered), width):
        texts = [line.lstrip() for _, line in paragraph]
        pieces = [*(_joinable(*pair, words) for pair in pairwise(texts)), texts[-1]]
        ends = list(accumulate(map(len, pieces)))
        for start, sentence in sentences("".join(pieces), brackets):
            yield paragraph[bisect_right(ends, start)][0], sentence


def _paragraphs(lines: Iterable[Numbered], width: int) -> Iterator[list[Numbered]]:
    paragraph: list[Numbered] = []
    for number, line in lines:
        if paragraph and not (line and _runs_on(paragraph[-1][1], line, width)):
            yield paragraph
            paragraph = []
        if line:
            paragraph.append((number, line))
    if paragraph:
        yield paragraph


def _runs_on(line: str, following: str, width: int) -> bool:
    """A heading, a list's item or a paragraph's last line does not."""
    if _ITEM.match(following):
        return False
    if following.lstrip()[0].islower() or line[-1] in ",，、":
        return True
    return width <= _WIDEST_WRAP and display_width(line[: 2 * _WIDEST_WRAP]) >= _FULL_LINE * width


def _joinable(line: str, following: str, words: set[str]) -> str:
    """The line with what its break stood for. A hyphen goes if the text has the word without it."""
    if (broken := _BROKEN_WORD.search(line[-41:])) and (rest := re.match(r"\w+", following)):
        is_one_word = line[-1] == "\xad" or (broken[1] + rest[0]).lower() in words
        return line[:-1] if is_one_word else line
    is_unspaced = re.search(_NO_SPACE, line[-8:]) and re.search(_NO_SPACE, following[:8])
    between_words = line[-1].isascii() and line[-1].isalpha() and following[0].isascii()
    return line if is_unspaced and not between_words else line + " "


def with_hint(lines: Lines) -> Iterator[Numbered]:
    """Each line that is not blank, with one warning if many hold more or less than a sentence."""
    seen = odd = 0
    is_open = hinted = False

    def hint() -> bool:
        if 4 * odd <= seen:
            return False
        advice = "each line is read as one sentence unless you give --paragraphs"
        warn(f"this looks like running text; {advice}", lines.name)
        return True

    for line in lines:
        if not (text := line.strip()):
            is_open = False
            continue
        if seen < _HINT_AT_LINES[-1]:
            seen += 1
            ends_sentence = is_final_mark(text[-1])
            odd += (is_open and ends_sentence and text[0].islower()) or _holds_sentences(text)
            is_open = not ends_sentence
            hinted = hinted or (seen in _HINT_AT_LINES and hint())
        yield lines.number, line
    if not hinted:
        hint()


def _holds_sentences(line: str) -> bool:
    """A short word with a capital before the stop may be a title, so it does not count."""
    return bool(_STOP_INSIDE.search(line)) and any(
        not found[1] or not (found[2].islower() or (found[1][0].isupper() and len(found[1]) < 5))
        for found in _SENTENCE_INSIDE.finditer(line[:5_000])
    )
