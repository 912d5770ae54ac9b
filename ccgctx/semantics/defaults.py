r"""The meaning of a word that has none in the dictionary, from its category and co-indexation.

Every word says something of one *referent*: a noun's individual, a verb's event, or the referent
of what it modifies. So `dog` is `\x.dog(x)`, `saw` is `\y x.exists e.saw(e,x,y)`, and `in`
adds `in(e,y)` to the event or the individual that it is attached to.
"""

from collections.abc import Callable
from functools import partial

from nltk.sem import logic

from ccgctx.grammar.category import CONJ, Category
from ccgctx.semantics.coindexation import (
    SELF,
    Indices,
    Slot,
    head_slot,
    is_nominal,
    is_noun_phrase,
    own_slots,
    slots,
    target,
)
from ccgctx.semantics.phrases import (
    RELATED,
    as_property,
    bare_noun,
    conjoined,
    curried,
    indefinite,
    is_clause,
    modified,
    quantify_all,
    stand_in,
)
from ccgctx.semantics.terms import (
    Body,
    Clause,
    Function,
    Name,
    Nouns,
    Quantified,
    Sealed,
    Symbol,
    Term,
    Variable,
    apply,
    conjunction,
    exists,
    predication,
)


class Default:
    """The default meaning of one category, for any word.

    Throughout, `values` are the meanings of the category's arguments, innermost first, and
    `symbol` is the word's; a unary rule or a punctuation mark has none.
    """

    def __init__(self, category: Category, indices: Indices) -> None:
        self._category = category
        self._kind = target(category)
        self._head = head_slot(category, indices)
        own = own_slots(category, indices)
        self._passed = [slot for slot in slots(category) if slot not in own]
        self._fillers: dict[tuple[Slot, Slot], Slot] = {}
        """The argument that fills a gap in another, by (that other, the gap)."""
        self._referent_gaps: set[tuple[Slot, Slot]] = set()
        """The gaps that the word's referent fills, as a relative pronoun's does."""
        self._relatives: set[Slot] = set()
        """The clauses that a noun's modifier asserts of its other argument, as *whose* does."""
        self._nouns: set[Slot] = set()
        """The arguments that describe the referent, as in *which book*."""
        for slot in own:
            for gap in slots(slot.category):
                self._link(slot, gap, indices)
        # An argument that is handed whole to another is expressed there.
        handed = {filler for filler in self._fillers.values() if not is_nominal(filler.category)}
        self._arguments = [slot for slot in own if slot != self._head and slot not in handed]

    def _link(self, slot: Slot, gap: Slot, indices: Indices) -> None:
        wanted = indices[slot.atoms][gap.atoms]
        others = [other for other in slots(self._category) if indices[other.atoms] == wanted]
        filler = others[0] if others and others[0] != slot else None
        if filler is None:
            if wanted[0] == SELF:
                self._referent_gaps.add((slot, gap))
        elif slot == self._head and filler in self._passed:
            self._fillers[slot, gap] = filler
        elif not is_clause(self._kind) and (filler == self._head or filler in self._passed):
            self._referent_gaps.add((slot, gap))
        elif self._head and is_nominal(self._kind) and is_nominal(filler.category):
            self._fillers[slot, gap] = filler
            self._relatives.add(slot)
        elif is_nominal(filler.category) and not is_noun_phrase(filler.category):
            self._referent_gaps.add((slot, gap))
            self._nouns.add(filler)
        else:
            self._fillers[slot, gap] = filler

    def term(self, symbol: Symbol | None) -> Term:
        if is_noun_phrase(self._category) and symbol:
            return Name(symbol)
        if not is_clause(self._kind):
            return curried(self._category, lambda values: self._phrase(symbol, values))
        # Quantifiers take scope over the whole clause, the subject's widest.
        quantified = [*self._passed, *self._arguments]
        return curried(
            self._category,
            lambda values: self._quantify(
                values, quantified, lambda found: self._clause(symbol, found)
            ),
        )

    def _quantify(
        self, values: list[Term], among: list[Slot], body: Callable[[list[Term]], Term]
    ) -> Term:
        values, places = list(values), []
        for slot in among:
            is_bare = slot in self._arguments and slot not in self._nouns
            if is_noun_phrase(slot.category):
                places.append(slot.number - 1)
            elif is_nominal(slot.category) and is_bare:
                values[slot.number - 1] = bare_noun(values[slot.number - 1])
                places.append(slot.number - 1)
        return quantify_all(values, places, body)

    def _phrase(self, symbol: Symbol | None, values: list[Term]) -> Term:
        """The meaning of a noun phrase or a property."""

        def condition(referent: Term) -> Term:
            return self._quantify(
                values, self._arguments, lambda found: self._said(symbol, found, referent)
            )

        head = self._head
        if head is None:
            return self._nominal(condition)
        place = head.number - 1
        if isinstance(nouns := values[place], Nouns):
            each = ([*values[:place], noun, *values[place + 1 :]] for noun in nouns.parts)
            return conjoined([self._phrase(symbol, found) for found in each], self._kind)
        kind = target(head.category)
        says_nothing = not (symbol or self._arguments) or kind is CONJ
        if is_noun_phrase(kind) == is_noun_phrase(self._kind) and not is_clause(kind):
            phrase = self._modified_phrase(symbol, values)
            return phrase if says_nothing else modified(phrase, kind, condition)
        if says_nothing and is_nominal(kind) and is_noun_phrase(self._kind):
            return bare_noun(self._modified_phrase(symbol, values))

        def determined(referent: Term, found: list[Term]) -> Term:
            noun = as_property(self._modified_phrase(symbol, found), kind)(referent)
            return noun if says_nothing else conjunction(noun, self._said(symbol, found, referent))

        return self._nominal(
            lambda one: self._quantify(values, self._arguments, partial(determined, one))
        )

    def _modified_phrase(self, symbol: Symbol | None, values: list[Term]) -> Term:
        assert self._head is not None
        return self._saturated(self._head, values, Name(symbol or RELATED), None)

    def _nominal(self, noun: Body) -> Term:
        return indefinite(noun) if is_noun_phrase(self._kind) else Function(noun)

    def _clause(self, symbol: Symbol | None, values: list[Term]) -> Term:
        if self._referent_gaps:  # a question word, or a noun phrase that is raised in the lexicon
            return exists(lambda one: self._said(symbol, values, one))
        if self._head:
            head = self._modified_phrase(symbol, values)
            if not (symbol or self._arguments):
                return head
            return modified(head, self._kind, lambda one: self._said(symbol, values, one))
        subject = self._arguments[0] if self._arguments else None
        if "adj" in self._kind.feature.split(",") and subject and is_noun_phrase(subject.category):
            # *The dog is big* must say what *the big dog* does.
            one = values[subject.number - 1]
            return Clause(one, self._said(symbol, values, one, subject))
        if not symbol and all(is_clause(target(slot.category)) for slot in self._arguments[-1:]):
            return self._said(symbol, values, Name(RELATED))
        return exists(lambda event: Clause(event, self._said(symbol, values, event)), "e")

    def _said(
        self, symbol: Symbol | None, values: list[Term], referent: Term, but: Slot | None = None
    ) -> Term:
        """What the word and its arguments say of the referent."""
        related: list[Term] = []
        conditions: list[Term] = []
        is_relative = False
        gapped = {slot for slot, _ in self._referent_gaps}
        is_raised = self._head in gapped and is_clause(self._kind)
        with_head = [self._head] if self._head and is_raised else []
        for slot in self._arguments + with_head:
            kind = target(slot.category)
            if slot == but:
                continue
            if is_clause(kind):
                clause = self._saturated(slot, values, referent, kind)
                is_relative = is_relative or slot in gapped
                is_unnamed = not symbol and (self._head or is_clause(self._kind))
                is_asserted = is_unnamed or slot in self._relatives
                (conditions if slot in gapped or is_asserted else related).append(clause)
            elif is_nominal(slot.category) and slot not in self._nouns:
                related.append(values[slot.number - 1])
            else:
                conditions.append(self._saturated(slot, values, referent, kind))
        is_silent = not symbol or (is_relative and self._head and not is_clause(self._kind))
        if related or not (is_silent and conditions):
            conditions.insert(0, predication(symbol or RELATED, referent, *related))
        return conjunction(*conditions)

    def _saturated(
        self, slot: Slot, values: list[Term], referent: Term, kind: Category | None
    ) -> Term:
        """An argument with its gaps filled; given its `kind`, as a formula about the referent."""
        value = values[slot.number - 1]
        unfilled: list[Variable] = []
        for gap in reversed(slots(slot.category)):
            if filler := self._fillers.get((slot, gap)):
                found = values[filler.number - 1]
                is_individual = is_noun_phrase(filler.category)
                value = apply(value, stand_in(found, gap.category) if is_individual else found)
            elif (slot, gap) in self._referent_gaps or kind is None:
                value = apply(value, stand_in(referent, gap.category))
            else:
                unfilled.append(Variable())
                value = apply(value, stand_in(unfilled[-1], gap.category))
        if kind is None:
            return value
        formula = as_property(value, kind)(referent)
        for variable in unfilled:
            formula = Quantified(logic.ExistsExpression, variable, formula)
        return formula if is_clause(self._kind) and not self._is_adjunct(slot) else Sealed(formula)

    def _is_adjunct(self, slot: Slot) -> bool:
        return self._head is not None and slot != self._head
