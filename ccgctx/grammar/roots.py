"""What kind of utterance a derivation is, by the category at its root."""

from enum import Enum, auto
from functools import lru_cache

from ccgctx.grammar.category import FORWARD, NP, Category, Functor, S


class RootKind(Enum):
    SENTENCE = auto()
    NOUN_PHRASE = auto()
    SUBJECTLESS = auto()
    """An imperative, or a clause whose subject is dropped."""
    OTHER_PHRASE = auto()
    MODIFIER = auto()
    INCOMPLETE = auto()
    """It lacks an argument other than a subject."""
    TYPE_RAISED = auto()


COMPLETE = (RootKind.SENTENCE, RootKind.NOUN_PHRASE, RootKind.SUBJECTLESS)


def root_kind(category: Category) -> RootKind:
    if not isinstance(category, Functor):
        kinds: dict[Category, RootKind] = {S: RootKind.SENTENCE, NP: RootKind.NOUN_PHRASE}
        return kinds.get(category.bare, RootKind.OTHER_PHRASE)
    if category.is_modifier:
        return RootKind.MODIFIER
    if category.is_type_raised:
        return RootKind.TYPE_RAISED
    if category.result.bare is S and category.argument.bare is NP and category.slash != FORWARD:
        return RootKind.SUBJECTLESS
    return RootKind.INCOMPLETE


@lru_cache(maxsize=4_096)
def seeks_right(category: Category) -> bool:
    """Whether any of the category's arguments lies to its right."""
    return isinstance(category, Functor) and (
        category.slash == FORWARD or seeks_right(category.result)
    )
