"""What a dictionary and its text say of a word that has no part-of-speech label.

One category may serve a function word and a content word: `NP/NP` is *the* and *old*. But function
words are common, and their other entries give them away.
"""

from collections import Counter, defaultdict
from collections.abc import Collection

from ccgctx.grammar.category import Category, Functor
from ccgctx.text.vocabulary import Vocabulary
from ccgctx.ud.from_ccg.labels import upos_of
from ccgctx.ud.from_ccg.shapes import is_adjectival, is_clausal, is_nominal, target

_COMMON = 1 / 1_500
"""The least share of a text's tokens that a function word has."""


def function_words(vocabulary: Vocabulary) -> dict[tuple[str, Category], str]:
    """The UPOS tags of some entries, by their word in lower case and their category."""
    counts: Counter[str] = Counter()
    for word, count in zip(vocabulary.words, vocabulary.frequency.tolist(), strict=True):
        if count:
            counts[word.lower()] += count
    least = max(_COMMON * counts.total(), 1)
    has_nouns = any(tag.bare.text == "N" for tag in vocabulary.tags)
    dictionary = vocabulary.dictionary
    guessed = {
        (word.lower(), category): tag
        for word in dictionary
        if counts.get(word.lower(), 0) >= least
        for category in dictionary[word]
        if (tag := _function_tag(word, category, dictionary[word], has_nouns))
    }
    # Gold trees may give a labelled word further entries, which keep its label.
    labels: defaultdict[str, set[str]] = defaultdict(set)
    for (word, _), meaning in vocabulary.meanings.items():
        if meaning.pos:
            labels[word].add(upos_of(meaning.pos))
    return guessed | {
        (word.lower(), category): tag
        for word, (tag, *others) in labels.items()
        if tag and not others
        for category in dictionary.get(word, ())
    }


def _function_tag(
    word: str, category: Category, entries: Collection[Category], has_nouns: bool
) -> str:
    """`has_nouns` says that the scheme tells `N` from `NP`."""
    sought = [each.argument for each in entries if isinstance(each, Functor) and is_clausal(each)]
    if is_clausal(category) and any(map(is_adjectival, sought)):  # a copula takes participles too
        return "AUX" if any(target(each).feature in ("pss", "ng") for each in sought) else ""
    if has_nouns:
        return "PRON" if category.text == "NP" and word.islower() else ""
    if category.text == "NP/NP":
        return (
            "DET" if word.islower() and not any(each.text == r"NP\NP" for each in entries) else ""
        )
    is_verb_too = any(map(is_nominal, sought))
    return "AUX" if is_verb_too and category.text in (r"(S\NP)/(S\NP)", r"(S\NP)\(S\NP)") else ""
