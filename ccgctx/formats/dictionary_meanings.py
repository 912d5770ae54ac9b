"""Adding an entry with its meaning, for every dictionary reader."""

from ccgctx._util.errors import InputError, warn
from ccgctx._util.files import Lines
from ccgctx.grammar.category import Category
from ccgctx.grammar.dictionary import Dictionary, word_key
from ccgctx.grammar.meanings import Meaning
from ccgctx.semantics.forms import check_semantics

RENAME = "if this is a column of notes, head it 'note'"


def add_entry(
    dictionary: Dictionary,
    word: str,
    category: Category,
    count: float,
    meaning: Meaning,
    lines: Lines,
) -> None:
    if meaning.semantics:
        meaning = meaning._replace(semantics=" ".join(meaning.semantics.split()))
        try:
            check_semantics(meaning.semantics)
        except InputError as error:
            raise InputError(f"{error.reason}; {RENAME}") from error
    dictionary.add(word, category, count, meaning)
    # One category may serve two parts of speech, as it does for `have`; the first is kept.
    if any(meaning := meaning._replace(pos="")):
        kept = dictionary.meanings[word_key(word), category]
        if any(given and given != first for given, first in zip(meaning, kept, strict=True)):
            reason = f"'{word}' as {category} already has another meaning, which is the one kept"
            warn(reason, lines.name, lines.number)
