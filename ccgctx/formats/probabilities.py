"""Each token on a line, then its likely supertags and their probabilities."""

from collections.abc import Mapping, Sequence

from ccgctx.formats.header import escape_name
from ccgctx.grammar.category import Category
from ccgctx.grammar.dictionary import without_spaces
from ccgctx.text.sentence import Sentence


def format_probabilities(sentence: Sentence, supertags: Sequence[Mapping[Category, float]]) -> str:
    rows = [f"# ID={escape_name(sentence.id)}"]
    for place, (word, likely) in enumerate(zip(sentence.words, supertags, strict=True), 1):
        cells = "".join(f"\t{tag}\t{probability:.3f}" for tag, probability in likely.items())
        rows.append(f"{place}\t{without_spaces(word)}{cells}")
    return "\n".join(rows) + "\n\n"
