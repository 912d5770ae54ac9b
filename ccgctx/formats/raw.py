"""Raw text: one sentence a line, or paragraphs."""

import re
from collections.abc import Iterator

from ccgctx._util.errors import InputError, warn
from ccgctx._util.files import Lines
from ccgctx.formats.wrapped import with_hint, wrapped_sentences
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.text.analysis import Analysis
from ccgctx.text.bracketed import Bracketed, has_brackets, without_brackets
from ccgctx.text.inputs import Split
from ccgctx.text.sentence import Sentence

_WRONG_SIGN = re.compile(r"\[\[ ?[^\s:\[\]]+ ?[:=| ] ?\(*(NP?|S|PP)\b[^\s:]{0,200}? ?\]\]")


def parse_text(
    lines: Lines, split: Split, brackets: bool = False, paragraphs: bool = False
) -> Iterator[Sentence]:
    """Each sentence is named by its first line: `3`, then `3.2` for the next that starts there."""
    hinted = False
    last = place = 0
    texts = wrapped_sentences(lines, split, brackets) if paragraphs else with_hint(lines)
    for number, text in texts:
        try:
            marked = Bracketed.parse(text, split) if brackets else None
            tokens = marked.tokens if marked else split(text)
        except InputError as error:
            raise InputError(error.reason, lines.name, number) from error
        if not (brackets or hinted) and has_brackets(text):
            hinted = True
            advice = "train and parse read them as brackets with --brackets"
            warn(f"[[ and ]] are read as words; {advice}", lines.name, number)
        if marked and marked.spans and (slip := _WRONG_SIGN.search(text)):
            reason = f"'{slip[0][-80:]}' is read as a phrase; for a category, write [[word :: N]]"
            warn(reason, lines.name, number)
        if tokens:
            last, place = number, place + 1 if number == last else 1
            yield Sentence(
                tokens,
                id=f"{number}.{place}" if place > 1 else str(number),
                spans=marked.spans if marked else [],
                corrections=marked.corrections if marked else (),
                text=without_brackets(text) if brackets else text,
                path=lines.name,
                line=number,
            )


def format_tokens(sentence: Sentence) -> str:
    return " ".join(map(without_spaces, sentence.words)) + "\n"


def format_analysis_tokens(analysis: Analysis) -> str:
    return format_tokens(analysis.sentence) if analysis.rank == 1 else ""


def format_marked(analysis: Analysis) -> str:
    """As training text. The blank line keeps sentences apart even if it is read as paragraphs."""
    return f"{Bracketed.of(analysis)}\n\n" if analysis.rank == 1 else ""


def format_plain(sentence: Sentence) -> str:
    """As it was written, to be corrected; with a blank line, as above."""
    return (" ".join(sentence.text.split()) or format_tokens(sentence).strip()) + "\n\n"
