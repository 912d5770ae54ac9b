"""What the training forms show of their notation: its symbols, and how they nest.

A *symbol* is a token of the notation, as opposed to a word of a value, which is copied from the
request. A symbol with letters is a *name*. Each bracket has a *parent*: the name just inside it,
as in `( Play ... )`, or else the last name before it, as in `Play ( ... )` and `"slots": {...}`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ccgctx.feedback.data import Example
from ccgctx.feedback.tokens import BRACKETS, CLOSER_OF, END, QUOTE_MARKS, Form, name_words
from ccgctx.feedback.vocabulary import Reading

NAME, VALUE = "<name>", "<value>"
NOT_COPIED = -1
_DELIMITERS = {*CLOSER_OF, *CLOSER_OF.values()}
_AFTER_A_KEY = {*BRACKETS, "=", ":"}
# With more forms than this that are unlike every other, the next form will often be too.
_MOST_NOVEL = 0.2
_UNUSUAL = 0.1
_QUOTATION_MARK = re.compile(r"""(?<!\w)["'`]|["'`](?!\w)""")
_STOPS = {".", "?", "!"}

Pairs = Sequence[tuple[Form, Form]]
"""Each is the words of a request, and a form."""
Fact = tuple[str, ...]
"""One of `("child", parent, name)`; `("again", parent, name)`, a second under the same parent;
`("value", name, kind)`, what a value may follow; `("empty", parent)`; `("next", kind, kind)`."""


class Place(NamedTuple):
    """Where a prefix of a form has got to."""

    parents: tuple[str, ...] = ("",)
    children: tuple[frozenset[str], ...] = (frozenset(),)
    """For each open bracket, the names written directly under its parent so far."""
    kind: str = END
    """Of the last token: `NAME`, `VALUE`, or the punctuation mark itself."""
    before: str = ""
    """If that is a quote, the kind before it, which tells a JSON key from a value."""
    name: str = ""
    quote: str = ""
    """What will close the open string."""
    topic: str = ""
    """The first key's value if it is a name, as in `{"intent": "play"}`. It joins each parent."""


@dataclass(frozen=True)
class Notation:
    symbols: frozenset[str] = frozenset()
    parent_inside: bool = False
    facts: frozenset[Fact] = frozenset()
    """All that a well-formed form may do. If empty, the forms show no nesting to keep to."""
    plain_ends: bool = False
    """Whether the requests go without final punctuation."""
    plain_starts: frozenset[str] = frozenset()
    """If they go without a capital, the words that they start with, other than values."""
    plain_quotes: bool = False
    """Whether the forms have strings, and the requests no quotation marks."""
    escapes: bool = True
    """Whether a backslash escapes in strings. If not, it stands as it is, and a quote doubles."""

    @classmethod
    def of(cls, pairs: Pairs) -> "Notation":
        """Learn from pairs of a request's words and its gold form."""
        opened = [b for _, form in pairs for a, b in pairwise(form) if a in BRACKETS]
        inside = all(form[0] in BRACKETS for _, form in pairs) and _mostly(map(name_words, opened))
        notation = cls(_symbols(pairs, inside), inside)._with_style(pairs)
        shown = [set(notation._facts(*pair)) for pair in {p[1]: p for p in pairs}.values()]
        counts = Counter(fact for facts in shown for fact in facts)
        repeated = {form for form, n in Counter(form for _, form in pairs).items() if n > 1}
        novel = sum(
            form not in repeated and any(counts[fact] == 1 for fact in facts)
            for form, facts in zip(dict.fromkeys(form for _, form in pairs), shown, strict=True)
        )
        is_shown = novel <= _MOST_NOVEL * len(pairs)
        return replace(notation, facts=frozenset(counts)) if is_shown else notation

    def _with_style(self, pairs: Pairs) -> "Notation":
        said = [(Reading(words).utterance, form) for words, form in pairs]
        stops = [words[-1] in form for words, form in said if words[-1] in _STOPS]
        starts = [words[0] for words, form in said if words[0] not in form]
        has_capitals = sum(not word.islower() for word in starts) > _UNUSUAL * len(pairs)
        doubles = any(a == b and f"…{a}" in form for _, form in pairs for a, b in pairwise(form))
        keeps_backslashes = any(0 < _backslashes(a) == _backslashes(b) for a, b in pairs)
        return replace(
            self,
            plain_quotes=not QUOTE_MARKS.isdisjoint(self.symbols)
            and all(QUOTE_MARKS.isdisjoint(words) for words, _ in pairs),
            escapes=not (doubles or keeps_backslashes),
            plain_ends=not any(stops) and len(stops) <= _UNUSUAL * len(pairs),
            plain_starts=frozenset(() if has_capitals else filter(str.islower, starts)),
        )

    def restyled(self, example: Example) -> Example:
        """Without a first capital, a final stop and quotation marks, if training had none."""
        text = example.utterance.strip()
        if self.plain_quotes:
            text = _QUOTATION_MARK.sub("", text).strip() or text
        if self.plain_ends:
            text = text.rstrip(".?! ") or text
        if (first := text.split()[0].rstrip(",")).lower() in self.plain_starts:
            text = text.lower() if text.isupper() else text.replace(first, first.lower(), 1)
        return example if text == example.utterance else replace(example, utterance=text)

    def extended(self, gold: Pairs, confirmed: Pairs, rejected: Pairs) -> "Notation":
        """Add what more forms show. Some of a log's parses are wrong, so none of them licenses a
        repeated name, and a rejected one speaks only for names that no gold form has."""
        tokens = {token for _, form in gold for token in form}
        symbols = self.symbols | _symbols(gold, self.parent_inside)
        new = set(filter(name_words, _symbols([*confirmed, *rejected], self.parent_inside)))
        new -= tokens | symbols
        wider = replace(self, symbols=symbols | new)
        if not self.facts:
            return wider
        logged = {f for pair in confirmed for f in wider._facts(*pair)}
        logged |= {f for pair in rejected for f in wider._facts(*pair) if not new.isdisjoint(f)}
        facts = {f for pair in gold for f in wider._facts(*pair)}
        return replace(wider, facts=self.facts | facts | {f for f in logged if f[0] != "again"})

    def kind(self, token: str) -> str:
        if token in self.symbols:
            return NAME if name_words(token) else token
        return token if token in _DELIMITERS or token == END else VALUE

    def align(self, words: Form, form: Form) -> list[int]:
        """For each token of the form, the word that it copies, or `NOT_COPIED`.

        A value is the longest run of words that matches; of several, the first after the last.
        """
        sources, step, cursor = [NOT_COPIED] * len(form), 0, 0
        while step < len(form):
            start, length = 0, 0
            if form[step] in words and self.kind(form[step]) == VALUE:
                for at in (*range(cursor, len(words)), *range(cursor)):
                    if words[at] == form[step] and (run := _run(words, at, form, step)) > length:
                        start, length = at, run
                sources[step : step + length] = range(start, start + length)
                cursor = start + length
            step += max(length, 1)
        return sources

    def names_over(self, form: Form, sources: list[int]) -> dict[int, str]:
        """For each word that `align` found copied, the last name before its copy."""
        names, name = {}, ""
        for token, source in zip(form, sources, strict=True):
            if source != NOT_COPIED:
                names[source] = name
            elif self.kind(token) == NAME:
                name = token
        return names

    def walk(self, words: Form, form: Form) -> Iterator[tuple[Place, list[Fact]]]:
        """The place after each token of a form and its end, and the facts that the token shows."""
        place = Place()
        for token, source in zip((*form, END), (*self.align(words, form), NOT_COPIED), strict=True):
            kind = self.kind(token) if source == NOT_COPIED else VALUE
            place, facts = self._step(place, token, kind)
            yield place, facts

    def _facts(self, words: Form, form: Form) -> Iterator[Fact]:
        return (fact for _, facts in self.walk(words, form) for fact in facts)

    def _step(self, place: Place, token: str, kind: str) -> tuple[Place, list[Fact]]:
        parents, children, last, before, name, quote, topic = place
        if quote and kind not in (NAME, quote):
            kind = VALUE
        facts: list[Fact] = []
        if kind == VALUE:
            facts += [("value", name, before + last)] * (last != VALUE)
            # Where strings are quoted, a bare value of several words is usually a syntax error.
            is_bare = last == VALUE and not quote and not QUOTE_MARKS.isdisjoint(self.symbols)
            facts += [("next", VALUE, VALUE)] * is_bare
        elif kind in BRACKETS.values() and (last, name) == (NAME, parents[-1]):
            facts.append(("empty", name))
        else:
            facts.append(("next", before + last, kind))
        if kind == NAME:
            is_parent = self.parent_inside and last in BRACKETS
            up = len(parents) - 1 - is_parent
            facts.append(
                ("again" if token in children[up] else "child", parents[up] + topic, token)
            )
            if (before or last) == ":" and len(parents) == 2 and len(children[-1]) == 1:
                topic = f" {token}"
            children = (*children[:up], children[up] | {token}, *children[up + 1 :])
            parents, name = (*parents[:-1], token) if is_parent else parents, token
        elif kind in BRACKETS:
            parents = (*parents, parents[-1] if self.parent_inside else name)
            children = (*children, frozenset())
        elif kind in BRACKETS.values() and len(parents) > 1:
            parents, children, name = parents[:-1], children[:-1], parents[-1]
        elif kind in _DELIMITERS:
            quote = CLOSER_OF.get(kind, "")
        return Place(
            parents, children, kind, last * (kind in QUOTE_MARKS), name, quote, topic
        ), facts

    def advance(self, place: Place, token: str, copyable: Collection[str]) -> Place | None:
        """The place after `token`, or None if no training form does the like."""
        if not self.facts:
            return place
        # A word of a value may be spelled like a symbol, as "room" is in "living room".
        may_be_value = token in copyable and token not in _DELIMITERS
        is_mark = self.kind(token) not in (NAME, VALUE, place.quote)
        if place.quote and is_mark and token not in copyable and token.strip(place.quote + " \\"):
            return None
        for kind in (self.kind(token), VALUE)[: 1 + may_be_value]:
            after, facts = self._step(place, token, kind)
            if self.facts.issuperset(facts):
                return after
        return None

    def admits(self, form: Form, copyable: Collection[str]) -> bool:
        place: Place | None = Place()
        for token in (*form, END) if self.facts else ():
            place = place and self.advance(place, token, copyable)
        return place is not None


def _symbols(pairs: Pairs, parent_inside: bool) -> frozenset[str]:
    """The tokens that mostly cannot be copied, or stand where only a name would."""
    lead: Counter[str] = Counter()
    for words, form in pairs:
        runs, left = set(pairwise(words)), Counter(words)
        bare = [token for token in form if token not in QUOTE_MARKS]
        lead.update(QUOTE_MARKS.intersection(form))
        for before, token, after in zip((END, *bare), bare, (*bare[1:], END), strict=False):
            is_key = (parent_inside and before in BRACKETS) or after in _AFTER_A_KEY
            in_a_run = (before, token) in runs or (token, after) in runs
            is_copied = left[token] > 0 and (in_a_run or bool(name_words(token) and not is_key))
            left[token] -= is_copied
            lead[token] += -1 if is_copied else 1
    symbols = frozenset(token for token, votes in lead.items() if votes > 0)
    return symbols | _topics([form for _, form in pairs], symbols)


def _topics(forms: list[Form], symbols: frozenset[str]) -> set[str]:
    """Where forms first differ, `"intent": "play"` is a name if `"intent": "set_timer"` is."""
    for at, column in enumerate(map(set, zip(*forms, strict=False))):
        if len(column) > 1:
            keys = [*filter(name_words, forms[0][:at])]
            is_closed = len(keys) == 1 and 2 * len(column) <= len(forms)
            return column if is_closed and any(map(name_words, column & symbols)) else set()
    return set()


def _run(words: Form, at: int, form: Form, step: int) -> int:
    """How many tokens match from here on. A delimiter ends a value."""
    length = 0
    for word, token in zip(words[at:], form[step:], strict=False):
        if word != token or token in _DELIMITERS:
            break
        length += 1
    return length


def _backslashes(tokens: Form) -> int:
    return "".join(tokens).count("\\")


def _mostly(items: Iterable[object]) -> bool:
    truths = list(map(bool, items))
    return 2 * sum(truths) > len(truths)
