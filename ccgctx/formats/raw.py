"""Raw text: one sentence a line."""

from collections.abc import Iterator

from ccgctx._util.errors import warn
from ccgctx._util.files import Lines
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.text.bracketed import CLOSING, OPENING, Bracketed, without_brackets
from ccgctx.text.inputs import Split
from ccgctx.text.sentence import Sentence


def parse_text(lines: Lines, split: Split, brackets: bool = False) -> Iterator[Sentence]:
    """Each line that is not blank, as soon as it is read, and named by its number."""
    hinted = False
    for line in lines:
        if brackets:
            marked, line = Bracketed.parse(line, split), without_brackets(line)
        else:
            marked = Bracketed(split(line), [])
            if not hinted and CLOSING in line.partition(OPENING)[2]:
                hinted = True
                advice = "train and parse read them as brackets with --brackets"
                warn(f"[[ and ]] are read as words; {advice}", lines.name, lines.number)
        if marked.tokens:
            number = lines.number
            yield Sentence(
                marked.tokens,
                id=str(number),
                spans=marked.spans,
                corrections=marked.corrections,
                text=line,
                path=lines.name,
                line=number,
            )


def format_tokens(sentence: Sentence) -> str:
    return " ".join(map(without_spaces, sentence.words)) + "\n"
