"""The lemmas, parts of speech and other tags that CCG tools write beside each word."""

from collections.abc import Mapping, Sequence

from ccgctx.grammar.dictionary import without_spaces
from ccgctx.grammar.meanings import NO_MEANING
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import BLANK, Sentence

# What a tool writes where it has no tag.
_PLACEHOLDERS = frozenset({BLANK, "", "XX", "null"})


def known_columns(columns: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    """Without the columns that say nothing."""
    return {
        name: values for name, values in columns.items() if not _PLACEHOLDERS.issuperset(values)
    }


def parts_of_speech(sentence: Sentence) -> Sequence[str]:
    """For the formats that have one such field: the language's own tags, or else UD's."""
    tags = sentence.columns.get("pos") or sentence.columns.get("upos")
    if tags is None:
        return sentence.column("pos")
    return [without_spaces(tag).replace("|", "+") or BLANK for tag in tags]


def lemmas(analysis: Analysis) -> list[str]:
    """The input's, or else the dictionary's, or else the word in lower case."""
    sentence = analysis.sentence
    meanings = analysis.meanings.words if analysis.meanings else [NO_MEANING] * len(sentence.words)
    return [
        meaning.lemma or word.lower() if lemma in (BLANK, "") else lemma
        for word, lemma, meaning in zip(
            sentence.words, sentence.column("lemma"), meanings, strict=True
        )
    ]
