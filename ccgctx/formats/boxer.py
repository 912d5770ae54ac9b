"""Writing the Prolog that Boxer reads."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ccgctx.formats.boxer_form import boxer_form
from ccgctx.formats.brackets import format_skeleton
from ccgctx.formats.header import format_header
from ccgctx.formats.prolog_terms import quote
from ccgctx.formats.tags import parts_of_speech
from ccgctx.grammar.category import MARK_NAMES, Atom, Category, Functor, unifies
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.derivation import Derivation
from ccgctx.grammar.heads import explain, explain_unary
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import BLANK, Sentence

OPENING = """:- encoding(utf8).
:- op(601, xfx, (/)).
:- op(601, xfx, (\\)).
:- multifile ccg/2, id/2.
:- discontiguous ccg/2, id/2.

"""
ORIGINAL = "% derivation = "
"""Starts the comment that keeps a derivation which had to be restated for Boxer."""

_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]*")
_NUMBER = re.compile(r"[1-9][0-9]{0,14}")
_OPERATORS = frozenset(
    """as discontiguous div divmod dynamic initialization is meta_predicate mod module_transparent
    multifile public rdiv rem table tdiv thread_initialization thread_local tnot volatile xor
    """.split()  # noqa: SIM905
)
_NAMED_MARKS = {mark: name.lower() for name, mark in reversed(MARK_NAMES.items())}
# Boxer knows punctuation by these parts of speech.
_PUNCTUATION_TAGS = frozenset({".", ",", ":", ";", "LQU", "RQU", "LRB", "RRB"})
_USUAL_COLUMNS = frozenset(
    {"lemma", "pos", "chunk", "entity", "upos", "features", "relation", "deps", "misc"}
)


def format_prolog(analyses: Iterable[Analysis]) -> Iterator[str]:
    """Boxer wants numbers for names: a sentence keeps its own if it can, or takes the next."""
    number = 0
    name = None
    for analysis in analyses:
        if analysis.id != name:
            name = analysis.id
            number = max(number + 1, int(name) if _NUMBER.fullmatch(name) else 0)
        derivation = boxer_form(analysis.derivation)
        comments = f"% {format_header(analysis)}\n"
        if derivation is not analysis.derivation:
            comments += f"{ORIGINAL}{format_skeleton(analysis.derivation)}\n"
        yield f"{comments}ccg({number}{_tree(derivation, analysis.sentence)}).\n\n"


def _tree(derivation: Derivation, sentence: Sentence) -> str:
    parts = []
    tokens = _tokens(sentence, derivation.supertags())
    indent = ",\n "
    pending: list[Derivation | None] = [derivation]
    while pending:
        node = pending.pop()
        if node is None:
            parts.append(")")
            indent = indent[:-1]
        elif node.children:
            children = node.children
            second = children[1].category if len(children) == 2 else None
            parts.append(indent + _opening(node.category, children[0].category, second))
            indent += " "
            pending.append(None)
            pending += children[::-1]
        else:
            parts.append(f"{indent}t({_term(node.category)}, {next(tokens)})")
    return "".join(parts)


@lru_cache(maxsize=65_536)
def _opening(category: Category, first: Category, second: Category | None) -> str:
    """A branch's term up to its children."""
    rule = explain(category, first, second).rule if second else explain_unary(category, first)
    last = second or first
    # Boxer has rules of their own for a mark that changes its neighbour's category.
    if (
        rule.combinator is Combinator.PUNCTUATION
        and rule.functor_side
        and not unifies(category, first)
    ):
        return f"rtc({_term(category)}"
    if rule.combinator is Combinator.COORDINATION and first.is_punctuation:
        is_conjunct = isinstance(category, Functor) and category.slash == "\\"
        if not (is_conjunct and category.bare is Functor(last, "\\", last).bare):
            return f"ltc({_term(category)}"
    opening = f"{rule.label}({_term(category)}"
    if rule.combinator in (Combinator.TYPE_CHANGING, Combinator.COORDINATION):
        return f"{opening}, {_term(last)}"
    return f"{opening}, {rule.degree}" if rule.degree > 1 else opening


def _tokens(sentence: Sentence, supertags: list[Category]) -> Iterator[str]:
    """Each leaf's arguments after its category."""
    lemmas, chunks, entities = map(sentence.column, ("lemma", "chunk", "entity"))
    others = [name for name in sentence.columns if name not in _USUAL_COLUMNS]
    tags = parts_of_speech(sentence)
    for index, (word, supertag) in enumerate(zip(sentence.words, supertags, strict=True)):
        word = quote(word)
        lemma = word if lemmas[index] == BLANK else quote(lemmas[index])
        pos = _part_of_speech(tags[index], supertag)
        if others:  # as the Parallel Meaning Bank has them
            cells = ((name, sentence.columns[name][index]) for name in others)
            listed = (f", {_atom(name)}:{_value(cell)}" for name, cell in cells if cell != BLANK)
            yield f"{word}, {pos}, [lemma:{lemma}{''.join(listed)}]"
        else:
            chunk, entity = _span_tag(chunks[index]), _span_tag(entities[index])
            yield f"{word}, {lemma}, {pos}, {chunk}, {entity}"


@lru_cache(maxsize=4_096)
def _part_of_speech(given: str, supertag: Category) -> str:
    if not supertag.is_punctuation or given in _PUNCTUATION_TAGS:
        return quote(given)
    return quote(supertag.text if supertag.text in _PUNCTUATION_TAGS else ".")


def _span_tag(tag: str) -> str:
    return "'O'" if tag == BLANK else quote(tag)


def _value(cell: str) -> str:
    if cell == "0" or _NUMBER.fullmatch(cell):
        return cell
    if cell.startswith("[") and cell.endswith("]"):
        return f"[{','.join(quote(item) for item in cell[1:-1].split(',') if item)}]"
    return quote(cell)


@lru_cache(maxsize=65_536)
def _term(category: Category) -> str:
    if isinstance(category, Functor):
        result, argument = (
            f"({_term(part)})" if part.depth else _term(part)
            for part in (category.result, category.argument)
        )
        return f"{result}{category.slash}{argument}"
    assert isinstance(category, Atom)
    name = category.name.lower() if category.name.isascii() else category.name
    name = _NAMED_MARKS.get(name) or _atom(name)
    return f"{name}:{_atom(category.feature)}" if category.feature else name


def _atom(text: str) -> str:
    return text if _PLAIN_NAME.fullmatch(text) and text not in _OPERATORS else quote(text)
