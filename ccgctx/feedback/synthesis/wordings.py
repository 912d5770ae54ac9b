"""Model-labelled ways to word a correction, for rows that come without feedback.

N and V are the name and value that the user meant; n and v are those of the wrong parse.
`a|b` is a choice, and `_` joins the words of a choice. A `vague` wording leaves the parser to
work something out from the request.
"""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice
from string import ascii_lowercase, ascii_uppercase, digits

from ccgctx.feedback.slots import Item, Slot
from ccgctx.feedback.tokens import Form, name_words
from ccgctx.feedback.vocabulary import Reading

# How often a clause is vague, a name is cut to one word, and a wording's word is tampered with.
_VAGUE = 0.22
_SHORT_NAME = 0.3
_STRANGE_WORD = (0.05, 0.1, 0.15, 0.5)
_BY_CUE = 0.7
_QUOTED = 0.04
_CHARACTERS = ascii_lowercase, ascii_uppercase, digits
_SHAPES = "a a a a A AA 1 11 111 1111 11111 1.1 1:11 11:11 1aa A11 Aa-Aa a-a A'Aa a@a.aa"
Cues = Mapping[str, Mapping[str, float]]
"""For each name, the words of requests that go with it, and how closely."""

_MEANT = "I_mean|I_meant|I_want|I_said|make_it|make_that|it_is|it_should_be|it_was|use|try"
_BOTH = (
    *["the N is V"] * 3,
    "V is the N",
    "N V",
    "N :|=|-|was|equals|must_be|has_to_be|needs_to_be|ought_to_be|would_be V",
    "the|my|that N was|must_be|has_to_be|needs_to_be|is_really|is_actually|is_just|is_called V",
    "V was|must_be|should_be|has_to_be|is_really|is_actually|refers_to|means|names the|a|my|an N",
    "V goes_in|goes_under|belongs_in|belongs_under|counts_as|stands_for the|a| N",
    "put|take|read|mark|keep|enter|set|count V as|in|for|under the|a|my| N",
    "set|change|switch|correct|fix|update the| N to V",
    "for|as the| N ,| I_want|I_need|use|take|I_said|I_mean|put V",
    "I_want|I_need|I_mean|I_asked_for|we_want|try|it_is|it_'s the|a| N V",
    "I_want|I_need|I_mean|I_said|I_asked_for V as|for the|a|my N",
    "when_I_said|with|by V I_meant|I_mean|I_was_naming a|my|the N",
    "V ,|-|: that_'s|that_is|which_is|it_'s the|a|my N",
)
_NOT_NAME = (
    "V is|was the|a|my N ,|and|-| not|never|and_not|rather_than|instead_of the|a|an n",
    "V isn't|is_not|wasn't|can't_be|shouldn't_be a|the|an n ,|;|but it_is|it_'s|but| a|the N",
    "not|never the|a| n ,|but the|a| N V",
    "v isn't|is_not|wasn't|is_no the|a| n ,|;|: V is|was the|a N",
    "move|shift|switch V from the| n to|into the| N",
    "use|take|put|read|mark V as|for the|a N ,| not|not_as|rather_than|instead_of the|a n",
    "swap|exchange|change|replace the| n v for|with|to|by the| N V",
    "instead_of|rather_than|in_place_of the| n v ,| use|put|take|I_want the| N V",
    "change|swap|replace|switch the| n to|for|with the| N V",
)
WORDINGS = {
    "symbol": (
        "I_want|I_need|I_meant|I_mean|I_said|I_asked_for|it_is|it_'s|use|try|do|please|just| N",
        "I_want_to|I_need_to|I'd_like_to|I_was_trying_to|you_should|can_you|I_meant_to N",
        "it_'s|that_was|this_is|I_was_asking about|a|for N ,| not|rather_than|instead_of n",
        "N ,| not|rather_than|instead_of|and_not n",
        "not|do_not|don't|never|no n ,|but|;|- |just|please N",
        "change|switch|swap|replace n to|for|with N",
        "n should_be|must_be|has_to_be N",
    ),
    "name": (
        *_BOTH,
        *_NOT_NAME,
        "|it_'s|I_mean|I_want|use the|a| N ,| not|instead_of|rather_than the|a| n",
        "the|that| n must_be|has_to_be|is_really|ought_to_be|was_meant_as a|the| N",
        "change|swap|replace|switch the| n to|for|with the| N",
        "not the|a| n ,|but the|a| N",
    ),
    "value": (
        *_BOTH,
        "V ,| not|rather_than|instead_of|and_not|not_just v",
        "the| N is|was|must_be V ,|and| not|rather_than|instead_of v",
        "I_mean|I_meant|I_want|it_'s|it_is|use|put|try V ,| not|rather_than|instead_of|not_just v",
        "not|never|not_just v ,|but|- V",
        "replace|swap|switch|correct|turn v with|for|to|by|into V",
        "v should_be|must_be|has_to_be|is_really|should_read V",
        "rather_than|in_place_of v ,| put|take|try|I_want V",
        f"{_MEANT}| V",
        "the whole|full|right|correct N is V",
    ),
    "both": (*_BOTH, *_BOTH, *_NOT_NAME),
    "echo": (*["V"] * 6, *[f"{_MEANT} V"] * 5),
    "echo and denial": ("V ,| not|rather_than|instead_of v", "not v ,|but|- V"),
    "missing": (
        *_BOTH,
        "you_forgot|you_dropped|you_skipped|you_lost|you_left_out|don't_forget the| N ,| V",
        "also|include|add|and|plus|with|I_also_want|there_is_also the|a| N V |too|as_well",
        "include|add|insert V as|for a|the N",
        "the| N V is_missing|was_left_out|got_lost|is_not_there",
        "the| N is_missing|was_left_out ,|:|- it_is|it_'s| V",
    ),
    "extra": (
        "remove|delete|forget|skip|omit|ignore|drop|lose|cut|take_out|get_rid_of|without the| n v",
        "remove|delete|forget|skip|omit|ignore|lose|cut|leave_out|take_out|get_rid_of|not v",
        "delete|forget|skip|omit|ignore|drop|lose|cut|leave_out|take_out|get_rid_of the|that n",
        "v isn't|is_no|wasn't|was_not|shouldn't_be|can't_be|is_not the|any|my|an n",
        "I_never|I_did_not|I_didn't said|mention|name|ask_for|specify|want a|any|the n",
        "no|there_'s_no|there_was_no|I_gave_no|I_don't_want_a|I_don't_need_a n |v|here|at_all",
        "v doesn't_belong|does_not_matter|is_irrelevant|shouldn't_be_there|means_nothing",
        "the n |v doesn't_belong|is_not_needed|shouldn't_be_there",
    ),
}
VAGUE = {
    "symbol": ("not|don't|I_didn't_say|I_don't_want_to|it_'s_not|this_isn't_about n",),
    "name": ("v isn't|is_no|is_not|wasn't the|an|my n", "the n is_wrong|is_not_right"),
    "value": (
        "the N is_wrong|is_not_right",
        "wrong|check_the|fix_the|that_'s_not_the N",
    ),
    "both": ("I_mean|I_meant|it_is|it_was|I_want V",),
    "missing": (
        "you_forgot|you_missed|you_dropped|what_about|don't_forget|include|add|also V",
        "you_missed|you_dropped|you_skipped|what_about|where_is|don't_forget|add the N",
        "the N is_missing|was_left_out",
        "V is_missing|was_left_out",
    ),
    "extra": (),
}
OPENINGS = "|||||no_,|no|No_.|nope_,|wrong_,|not_quite_,|close_,_but|sorry_,|oops_,|hmm_,|actually"
JOINTS = "and|and|,|,|,_and|.|.|;|._Also|,_also|and_also|,_but|plus|,_then|-|._And|?|!"
ENDINGS = "|||||.|.|!|?|please|,_thanks|instead|,_ok_?"
REJECTIONS = "|||no|wrong|that_'s_not_it|try_again|not_that|that_is_wrong|not_what_I_said"
NEGATIONS = {"not", "no", "never", "instead", "rather", "wrong", "missing"}


class Speaker:
    """Puts simulated corrections into words."""

    def __init__(
        self, rng: random.Random, readings: Sequence[Reading], symbols: frozenset[str], cues: Cues
    ) -> None:
        self.random, self.readings, self.symbols = rng, readings, symbols
        self.cues = cues

    def sentence(self, clauses: list[list[str]]) -> Form:
        """With no clauses, a bare rejection."""
        self.random.shuffle(clauses)
        words = self._say(OPENINGS if clauses else REJECTIONS)
        for place, clause in enumerate(clauses):
            words += (self._say(JOINTS) if place else []) + clause
        return (*words, *(self._say(ENDINGS) if clauses else ()))

    def value_like(self, slot: Slot, *, any_shape: bool) -> Form:
        """The slot's value or, half the time if it is copied, one that nobody has seen."""
        if not slot.span or self.random.random() < 0.5:
            return slot.value
        if any_shape and self.random.random() < 0.4:
            return (self._strange(self.random.choice(_SHAPES.split())),)
        if not any(word[0].isalpha() for word in slot.value):
            return tuple(map(self._strange, slot.value))
        length = max(len(slot.value) + self.random.choice((-1, 0, 0, 0, 0, 1, 1, 2, 4)), 1)
        first, *others = map(self._strange, [slot.value[0], *self.random.choices(slot.value, k=9)])
        # A phrase has everyday words too, even those that elsewhere join two corrections.
        everyday = 0.5 * (length > 2)
        rest = (self._everyday() if self.random.random() < everyday else word for word in others)
        return (first, *islice(rest, length - 1))

    def _strange(self, like: str) -> str:
        """A word of the same shape."""
        return "".join(
            self.random.choice(next((kind for kind in _CHARACTERS if letter in kind), letter))
            for letter in like.ljust(5 * like.isalpha(), "a")
        )

    def _everyday(self) -> str:
        said = self.random.choice(self.random.choice(self.readings).utterance)
        return said if said.islower() else self._strange("a")

    def clause(self, old: Item | None, new: Item | None, *, may_be_vague: bool) -> list[str]:
        if isinstance(old, Slot) and isinstance(new, Slot):
            kind = "name" if old.value == new.value else "value" if old.name == new.name else "both"
        else:
            kind = "missing" if old is None else "extra" if new is None else "symbol"
        vague = VAGUE[kind] if may_be_vague and self.random.random() < _VAGUE else ()
        fields = {}
        for (name, value), item, other in (("NV", new, old), ("nv", old, new)):
            fields[name] = self._name(item[0], other[0] if other else "") if item else ()
            fields[value] = self._value(item) if isinstance(item, Slot) else ()
        return self._fill(vague or WORDINGS[kind], fields)

    def echo(self, meant: Form, shown: Form) -> list[str]:
        """A correction in the words of a request, which names no slot."""
        denies = shown and self.random.random() < 0.2
        return self._fill(
            WORDINGS["echo and denial" if denies else "echo"], {"V": meant, "v": shown}
        )

    def _fill(self, wordings: Sequence[str], fields: Mapping[str, Form]) -> list[str]:
        words = self._say(self.random.choice(wordings))
        rate = self.random.choice(_STRANGE_WORD)
        parts = (fields[word] if word in fields else self._vary(word, rate) for word in words)
        return [word for part in parts for word in part]

    def _name(self, name: str, rival: str) -> Form:
        """People say a name's words, often only one that tells it from its rival."""
        words = name_words(name)
        own = [word for word in words if word not in name_words(rival)]
        if own and self.random.random() < _SHORT_NAME:
            return (self.random.choice(own),)
        return (name,) if self.random.random() < _SHORT_NAME / 4 else words

    def _value(self, slot: Slot) -> Form:
        is_name = not slot.span and slot.value[0] in self.symbols
        if is_name and (cues := self.cues.get(slot.value[0])) and self.random.random() < _BY_CUE:
            return (max(sorted(cues), key=cues.__getitem__),)
        if is_name and len(slot.value) == 1:
            return self._name(slot.value[0], "")
        return ('"…', *slot.value, '…"') if self.random.random() < _QUOTED else slot.value

    def _vary(self, word: str, rate: float) -> list[str]:
        """Real users have other words, so a wording's own are lost, replaced and added to."""
        if self.random.random() >= rate or word in NEGATIONS or "n't" in word:
            return [word]
        other = self._everyday() if self.random.random() < 0.4 else self._strange("a")
        return self.random.choice([[], [other], [other], [other, word], [word, other]])

    def _say(self, wording: str) -> list[str]:
        return [word for options in _choices(wording) for word in self.random.choice(options)]


def wording_words() -> list[str]:
    """Every word of the simulated corrections, once for each choice that has it."""
    texts = [OPENINGS, JOINTS, ENDINGS, REJECTIONS]
    texts += [t for table in (WORDINGS, VAGUE) for ts in table.values() for t in ts]
    words = (w for text in texts for options in _choices(text) for o in options for w in o)
    # Were it hidden as a rare word is, "the room is wrong" would look like "the room is attic".
    return [word for word in words if word not in ("N", "V", "n", "v")] + ["wrong", "missing"] * 20


@cache
def _choices(wording: str) -> list[list[list[str]]]:
    return [[o.replace("_", " ").split() for o in part.split("|")] for part in wording.split()]
