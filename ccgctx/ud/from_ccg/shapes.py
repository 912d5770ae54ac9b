"""What a category's shape says, whichever scheme it follows."""

from functools import lru_cache

from ccgctx.grammar.category import BACKWARD, CONJ, NP, Atom, Category, Functor, S

PREDICATE = Atom("NP", "pred")
"""What a copula seeks."""
CORE = "core"
"""Marks what a verb seeks if its clause is a modifier, or the verb would look like a marker."""
FIXED = Atom("FIX")
"""A later word of a fixed expression, such as the second of "because of"."""
NOMINAL_ATOMS = ("N", "NP")

_remembered = lru_cache(maxsize=16_384)


@_remembered
def target(category: Category) -> Atom:
    """What it gives once it has every argument."""
    return next(category.atoms())


@_remembered
def arity(category: Category) -> int:
    return sum(1 for _ in category.results()) - 1


@_remembered
def noun_phrases_sought_left(category: Category) -> int:
    return sum(
        isinstance(result, Functor) and result.slash == BACKWARD and result.argument.bare is NP
        for result in category.results()
    )


@_remembered
def modified(category: Category) -> Category | None:
    """What it modifies once it has its complements, if it modifies anything."""
    for result in category.results():
        if isinstance(result, Functor) and result.is_modifier:
            return result.argument
    return None


@_remembered
def is_converted(category: Category) -> bool:
    """Whether it keeps to the atoms of derivations that were made from UD trees."""
    return all(
        atom.is_punctuation or atom in (S, NP, CONJ, FIXED, PREDICATE) or atom.feature == CORE
        for atom in category.atoms()
    )


@_remembered
def is_nominal(category: Category) -> bool:
    return target(category).name in NOMINAL_ATOMS and modified(category) is None


@_remembered
def is_clausal(category: Category) -> bool:
    return target(category).name in ("S", "VP") and modified(category) is None


@_remembered
def is_adjectival(category: Category) -> bool:
    atom = target(category)
    return (atom.feature == "adj" or atom.name in ("AP", "ADJ", "ADJP")) and not modified(category)


@_remembered
def is_prepositional(category: Category) -> bool:
    return target(category).name == "PP" and modified(category) is None


def lacks_object(category: Category) -> bool:
    """Whether it is a clause that still seeks a noun phrase to its right."""
    return isinstance(category, Functor) and category.slash == "/" and is_clausal(category)
