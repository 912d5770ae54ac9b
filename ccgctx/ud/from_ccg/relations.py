"""The name of each arc, from the dependent's role and the tags at both ends."""

from ccgctx.grammar.category import Functor
from ccgctx.ud.from_ccg.arcs import Role, Token
from ccgctx.ud.from_ccg.shapes import FIXED, is_adjectival, is_clausal, is_nominal, modified, target

RELATIONS = (
    *("root", "nsubj", "nsubj:pass", "obj", "iobj", "ccomp", "xcomp", "obl", "advcl", "advmod"),
    *("aux", "aux:pass", "cop", "mark", "case", "det", "amod", "nummod", "nmod", "nmod:poss"),
    *("acl", "acl:relcl", "appos", "compound", "compound:prt", "flat", "fixed", "conj", "cc"),
    *("parataxis", "discourse", "punct", "dep"),
)
"""All that the rules give."""

_BY_CASE = {"nom": "nsubj", "erg": "nsubj", "acc": "obj", "dat": "iobj"}
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "X")
_BY_TAG = {"ADP": "case", "SCONJ": "mark", "CCONJ": "cc", "INTJ": "discourse", "PART": "mark"}
_OF_NOUN = {"DET": "det", "NUM": "nummod", "ADJ": "amod", "ADV": "advmod", "VERB": "amod"}


def relation(token: Token) -> str:
    head = token.head
    if head is None:
        return "root"
    if token.upos == "PUNCT":
        return "punct"
    if token.relation:
        return token.relation
    if token.role is Role.CONJUNCT:
        return "conj" if head.position < token.position else "dep"
    if token.role is Role.ARGUMENT and (_is_predicate(head) or not is_nominal(token.phrase)):
        return _argument(token, head)
    if token.upos in _BY_TAG and not token.has("case"):
        return _BY_TAG[token.upos]
    modifies = modified(token.phrase)
    if is_nominal(modifies) if modifies else not _is_predicate(head):
        return _noun_modifier(token, head)
    return _clause_modifier(token)


def _is_predicate(token: Token) -> bool:
    return token.upos not in _NOMINAL or token.has("cop")


def _is_clause(token: Token) -> bool:
    return token.upos == "VERB" or token.has("cop", "mark")


def _argument(token: Token, head: Token) -> str:
    if token.phrase is FIXED:
        return "fixed"
    if (case := target(token.phrase).feature) in _BY_CASE:
        return _BY_CASE[case]
    if token.upos == "ADP":
        return "compound:prt"
    if is_adjectival(token.phrase) or is_clausal(token.phrase):
        if not _is_predicate(head):
            return "acl"
        return "ccomp" if any(_is_subject(other, token) for other in token.dependents) else "xcomp"
    if not is_nominal(token.phrase):
        return "obl" if _is_predicate(head) else "nmod"
    if _is_subject(token, head):
        return "nsubj:pass" if target(head.supertag).feature == "pss" else "nsubj"
    later = (other for other in _nominal_arguments(head) if other.position > token.position)
    return "iobj" if any(not _is_subject(other, head) for other in later) else "obj"


def _nominal_arguments(head: Token) -> list[Token]:
    return [
        other
        for other in head.dependents
        if other.role is Role.ARGUMENT and is_nominal(other.phrase)
    ]


def _is_subject(token: Token, head: Token) -> bool:
    """The first nominal argument, unless it is the only one after a full verb."""
    arguments = _nominal_arguments(head)
    if token not in arguments or token.position > min(other.position for other in arguments):
        return False
    seeks_left = sum(
        isinstance(result, Functor) and result.slash == "\\" and result.argument.bare.text == "NP"
        for result in head.supertag.results()
    )
    if token.position < head.position or head.has("cop"):
        return len(arguments) >= seeks_left  # or else the outermost slot is still open
    return (len(arguments) > 1 or head.has("obj")) and not seeks_left


def _noun_modifier(token: Token, head: Token) -> str:
    if _is_clause(token) and (token.dependents or not token.supertag.is_modifier):
        return "acl:relcl" if token.has("nsubj", "obj") else "acl"
    if token.has("case"):
        return "nmod"
    if token.upos in _OF_NOUN:
        return _OF_NOUN[token.upos]
    if token.upos == "PRON":
        return "nmod"
    return "compound" if token.position < head.position else "appos"


def _clause_modifier(token: Token) -> str:
    if token.upos == "AUX" and isinstance(token.phrase, Functor):
        sought = target(token.phrase.argument).feature
        return {"adj": "cop", "pss": "aux:pass"}.get(sought, "aux")
    if _is_clause(token):
        return "parataxis" if token.role is Role.FRAGMENT else "advcl"
    if token.upos == "PRON" and not token.dependents:
        return "obj"  # a clitic
    return "obl" if token.upos in _NOMINAL else "advmod"
