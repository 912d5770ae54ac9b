"""Turns a projective dependency tree into a derivation with the same heads.

Categories are handed down from the root: a phrase is told what it must be, and takes off its
dependents from the outermost in, until only the head word and its category are left.
"""

import unicodedata

from ccgctx.grammar.category import BACKWARD, CONJ, FORWARD, NP, Atom, Category, Functor, S
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.rules import RuleSet
from ccgctx.ud._word import Word
from ccgctx.ud.from_ccg.shapes import CORE, FIXED, PREDICATE, modified
from ccgctx.ud.function_words import ARGUMENTS, is_clause, is_nominal
from ccgctx.ud.tree import UnconvertibleError, lift

VP = Functor(S, BACKWARD, NP)
MAX_ATOMS = 32
# A modifier has twice the atoms of what it modifies. Past this size we compose instead.
_LARGEST_MODIFIED = 4
# By Unicode's class of the first character.
_BRACKETS = {"Ps": Atom("LRB"), "Pe": Atom("RRB")}


class _OversizedError(UnconvertibleError):
    def __init__(self, word: Word) -> None:
        super().__init__(f"a category would have over {MAX_ATOMS} atoms")
        self.word = word


def derive(root: Word, rules: RuleSet) -> tuple[Derivation, bool]:
    """Also whether a word had to be lifted out of modifiers that were nested too deeply."""
    moved = False
    while True:
        try:
            return _phrase(root, _own_category(root), rules), moved
        except _OversizedError as error:
            if not (moved := lift(error.word)):
                raise


def _own_category(word: Word) -> Category:
    """What the phrase is when it modifies nothing."""
    if not is_clause(word):
        return NP
    return VP if _subject(word) is None else S


def _subject(word: Word) -> Word | None:
    r"""What fills the `\NP` of a clause: its outermost nominal argument on the left.

    A clausal argument without one makes do with its marker, as in "wants *to* go".
    """
    before = word.left()
    fillers = [other for other in before if other.relation in ARGUMENTS and not is_clause(other)]
    if not fillers and word.relation in ARGUMENTS:
        fillers = [other for other in before if other.relation == "mark"]
    return fillers[-1] if fillers else None


def _arguments(word: Word) -> dict[Word, Category]:
    r"""The dependents that `word`'s category seeks.

    The head rule takes the head away from `X/X` and `X\X`, so no verb may seek an `S\NP`, nor an
    `S` beyond its subject. Such clauses become modifiers.
    """
    subject = _subject(word)
    start = 0 if subject is None else subject.position
    candidates = word.having(*ARGUMENTS)
    arguments = {other: _own_category(other) for other in candidates if other.position >= start}
    arguments = {other: category for other, category in arguments.items() if category is not VP}
    if word.complement is not None:
        arguments[word.complement] = _own_category(word.complement)
        arguments |= dict.fromkeys(word.having("fixed"), FIXED)
    return arguments


def _order(word: Word, arguments: dict[Word, Category]) -> list[Word]:
    """The dependents in the order in which they join the head.

    Objects come first and the subject late, so that most modifiers meet a plain verb phrase.
    """
    subject = _subject(word)
    before, after = word.left(), word.right()
    objects_before = _through_last(before, [other for other in arguments if other is not subject])
    objects_after = _through_last(after, list(arguments))
    rest = after[len(objects_after) :]
    late = next(
        (index for index, other in enumerate(rest) if _joins_whole_clause(other, rest)), len(rest)
    )
    return (
        objects_after + objects_before + rest[:late] + before[len(objects_before) :] + rest[late:]
    )


def _through_last(side: list[Word], wanted: list[Word]) -> list[Word]:
    return side[: max((index + 1 for index, word in enumerate(side) if word in wanted), default=0)]


def _joins_whole_clause(word: Word, side: list[Word]) -> bool:
    if word.is_punctuation:
        return word is side[-1]
    return word.relation in ("conj", "parataxis") and _own_category(word.complement or word) is S


def _phrase(word: Word, goal: Category, rules: RuleSet) -> Derivation:
    """The derivation of `word` and all below it, with the category `goal`."""
    if goal.size > MAX_ATOMS:
        raise _OversizedError(word)
    own = _own_category(word)
    changes_type = word.complement is None and is_clause(word) and rules.licenses(goal, own)
    category = own if changes_type else goal
    arguments = _arguments(word)
    subject = _subject(word)
    waiting = False  # whether the category seeks an argument to its right
    steps: list[tuple[Category, Word, Derivation]] = []
    for dependent in reversed(_order(word, arguments)):
        parent = category
        slash = FORWARD if dependent.position > word.position else BACKWARD
        if word.is_coordinator and dependent is word.complement and _is_like(dependent, category):
            wanted, category = _modified(category), CONJ
        elif dependent in arguments:
            wanted = arguments[dependent]
            sought = _sought(dependent, wanted, word, category)
            category, waiting = Functor(category, slash, sought), slash == FORWARD
        elif dependent.is_punctuation:
            wanted = _punctuation(dependent)
        elif dependent is subject and category is S:
            wanted, category = Functor(S, FORWARD, VP), VP
        else:
            wanted = _modifier(dependent, category, slash, waiting)
        steps.append((parent, dependent, _phrase(dependent, wanted, rules)))
    phrase = Derivation(category, word=word.form)
    for parent, dependent, other in reversed(steps):
        follows = dependent.position > word.position
        phrase = Derivation(parent, (phrase, other) if follows else (other, phrase))
    return Derivation(goal, (phrase,)) if changes_type else phrase


def _sought(argument: Word, own: Category, head: Word, result: Category) -> Category:
    """A feature keeps apart what UD treats differently and CCG would give one shape."""
    if argument.is_predicate and own is NP:
        return PREDICATE
    if head.complement is None and isinstance(own, Atom) and modified(result):
        return Atom(own.name, CORE)
    return own


def _modifier(word: Word, head: Category, side: str, waiting: bool) -> Category:
    """The category with which `word`, on that `side` of a phrase, leaves it a `head`."""
    if isinstance(head, Functor) and head.slash == FORWARD and not word.is_coordinator:
        composes = waiting or head.size > _LARGEST_MODIFIED
        head = head.result if composes else head
    return Functor(head, BACKWARD if side == FORWARD else FORWARD, head)


def _modified(modifier: Category) -> Category:
    return modifier.result if isinstance(modifier, Functor) else modifier


def _is_like(conjunct: Word, modifier: Category) -> bool:
    """Whether the conjunct can take the category of the one before it."""
    first = _modified(modifier)
    is_flexible = conjunct.complement is not None or not (
        is_clause(conjunct) or is_nominal(conjunct)
    )
    return is_flexible or first not in (NP, VP, S) or first is _own_category(conjunct)


def _punctuation(word: Word) -> Category:
    if bracket := _BRACKETS.get(unicodedata.category(word.form[0])):
        return bracket
    head = word.head
    is_final = head is not None and head.head is None and head.dependents[-1] is word
    return Atom("." if is_final else ",")
