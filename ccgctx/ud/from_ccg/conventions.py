"""Where UD's guidelines fix a shape that a derivation leaves open."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

from ccgctx.ud.from_ccg.arcs import Role, Token


def flatten_lists(tokens: Sequence[Token]) -> None:
    """In "tea, milk and eggs" the first conjunct heads both the others."""
    for token in tokens:
        head = token.head
        if token.role is Role.CONJUNCT and head and head.role is Role.CONJUNCT:
            is_last = all(other.position <= token.position for other in head.dependents)
            if is_last and _coordinator(head) in ("", _coordinator(token)):
                token.attach(head.head)


def _coordinator(conjunct: Token) -> str:
    return next((other.form for other in conjunct.dependents if other.upos == "CCONJ"), "")


def flatten_names(tokens: Sequence[Token]) -> None:
    """The first word of a name heads the others, and all that depended on them."""
    for is_name, group in groupby(tokens, lambda token: token.upos == "PROPN"):
        run = list(group)
        tops = [token for token in run if token.head not in run] if is_name else []
        if len(run) < 2 or not tops or sum(top.role is Role.ARGUMENT for top in tops) > 1:
            continue
        first, top = run[0], min(tops, key=_depth)
        place, first.role, first.phrase, first.relation = (
            top.head,
            top.role,
            top.phrase,
            top.relation,
        )
        first.attach(place)
        for token in run[1:]:
            for dependent in list(token.dependents):
                dependent.attach(first)
            token.attach(first)
            token.relation = "flat"


def free_auxiliaries(tokens: Sequence[Token]) -> None:
    """In "did not sleep", whatever modifies the auxiliary goes to the verb."""
    for token in tokens:
        if token.upos == "AUX" and token.role is Role.MODIFIER and token.supertag.is_modifier:
            for dependent in list(token.dependents):
                dependent.attach(token.head)


def _depth(token: Token) -> int:
    depth = 0
    while token.head:
        token, depth = token.head, depth + 1
    return depth


def attach_punctuation(tokens: Sequence[Token]) -> None:
    """A pair of marks goes to what it encloses, the last mark to the root, and any other to the
    dependent phrase that it sets off."""
    marks = [token for token in tokens if token.upos == "PUNCT"]
    if not marks or len(marks) == len(tokens):
        return
    for mark in marks:
        if mark.dependents:
            _give_way(mark)
    words = [token for token in tokens if token.upos != "PUNCT"]
    spans = _Spans(words)
    before = 0
    opened: list[tuple[Token, int]] = []
    placed: dict[Token, Token] = {}
    set_off: set[Token] = set()
    for token in tokens:
        if token.upos != "PUNCT":
            before += 1
        elif opened and _closes(token.form, opened[-1][0].form):
            opening, start = opened.pop()
            inside = min(words[start:before], key=_depth, default=placed[opening])
            placed[opening] = placed[token] = inside
        else:
            placed[token] = spans.owner(before, set_off)
            if token.form in "\"'" or unicodedata.category(token.form[0]) in ("Ps", "Pi"):
                opened.append((token, before))
            elif placed[token].position > token.position:
                set_off.add(placed[token])
    for mark, head in placed.items():
        mark.attach(head)


def _give_way(mark: Token) -> None:
    """A mark heads nothing, so the nearest word below it, if any, takes its place."""
    below = list(mark.dependents)
    for other in below:
        if other.upos == "PUNCT":
            below += other.dependents
    words = [other for other in below if other.upos != "PUNCT"]
    if not words:
        return
    heir = min(words, key=lambda other: abs(other.position - mark.position))
    heir.attach(mark.head)
    heir.role, heir.phrase = mark.role, mark.phrase
    for other in [mark, *below]:
        if other is not heir:
            other.attach(heir)


def _closes(mark: str, opening: str) -> bool:
    kinds = unicodedata.category(opening[0]), unicodedata.category(mark[0])
    return kinds in (("Ps", "Pe"), ("Pi", "Pf"), ("Ps", "Pi")) or (
        kinds[0] == "Po" and mark == opening
    )


class _Spans:
    """The phrases that end and start between two words."""

    def __init__(self, words: Sequence[Token]) -> None:
        self._words = words
        self._first = {word: word.position for word in words}
        self._last = dict(self._first)
        deepest_first = sorted(words, key=_depth, reverse=True)
        self._root = deepest_first[-1]
        for word in deepest_first:
            if word.head in self._first:
                self._first[word.head] = min(self._first[word.head], self._first[word])
                self._last[word.head] = max(self._last[word.head], self._last[word])

    def owner(self, before: int, set_off: set[Token]) -> Token:
        """Of a mark that has so many words `before` it."""
        if before in (0, len(self._words)):
            return self._root
        ending = self._chain(self._words[before - 1], self._last)
        starting = self._chain(self._words[before], self._first)
        if starting and starting[-1].role is Role.CONJUNCT:
            return starting[-1]
        for phrase in reversed(ending):
            if phrase in set_off and phrase.role is not Role.CONJUNCT:
                return phrase
        if ending and ending[-1].head and ending[-1].head.position > ending[-1].position:
            return ending[-1]
        return (starting or ending or [self._root])[-1]

    @staticmethod
    def _chain(word: Token, edges: dict[Token, int]) -> list[Token]:
        """The heads of the phrases that have this word at their edge, from the smallest up."""
        chain: list[Token] = []
        head: Token | None = word
        while head and edges.get(head) == word.position:
            chain.append(head)
            head = head.head
        return chain
