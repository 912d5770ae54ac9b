"""What the two XML formats share: attributes, the names of rules, and a streaming reader."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any, NamedTuple

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx.formats.header import format_header, header_fields, spelled_words
from ccgctx.formats.tags import known_columns, lemmas, parts_of_speech
from ccgctx.grammar.category import FORWARD
from ccgctx.grammar.combinators import Combinator
from ccgctx.grammar.derivation import Derivation
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import BLANK, Sentence

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WHITESPACE = {ord(space): f"&#{ord(space)};" for space in "\t\n\r\x85\u2028\u2029"}


class Token(NamedTuple):
    word: str
    lemma: str
    pos: str
    chunk: str
    entity: str


def quoted(text: str) -> str:
    """An attribute's value. XML cannot hold most control characters, even escaped."""
    if not text.isalnum():
        text = _FORBIDDEN.sub("\ufffd", escape(text)).translate(_WHITESPACE)
    return f'"{text}"'


def tokens(analysis: Analysis) -> list[Token]:
    """With the placeholders that these formats' other writers use."""
    sentence = analysis.sentence
    tags = (parts_of_speech(sentence), sentence.column("chunk"), sentence.column("entity"))
    filled = [["XX" if tag == BLANK else tag for tag in column] for column in tags]
    return list(map(Token, sentence.words, lemmas(analysis), *filled))


def header_attribute(analysis: Analysis) -> str:
    """The sentence's name, and what the parser said of it."""
    words = enumerate(analysis.sentence.words, 1)
    altered = [place for place, word in words if _FORBIDDEN.search(word)]
    return f"header={quoted(format_header(analysis, altered=altered))}"


def rule_name(node: Derivation) -> str:
    """As the C&C tools name it. A stray fragment is passed over, as punctuation is."""
    rule = node.built_by
    match rule.combinator:
        case Combinator.TYPE_CHANGING:
            return "lex"
        case Combinator.COMPOSITION:
            way = "f" if rule.direction == FORWARD else "b"
            return f"{'g' * (rule.degree > 1)}{way}{'x' if rule.is_crossed else 'c'}"
        case Combinator.MERGE | Combinator.OTHER:
            return "rp" if node.children[0].category is node.category else "lp"
    return rule.label


def elements(lines: Lines, tag: str) -> Iterator[Any]:
    """Each element with the tag, as soon as it ends."""
    from xml.etree import ElementTree

    parser: Any = ElementTree.XMLPullParser()
    try:
        for line in lines:
            if "<!ENTITY" in line:
                raise InputError("XML that declares entities is not read")
            parser.feed(line + "\n")
            for _, element in parser.read_events():
                if element.tag == tag:
                    yield element
                    element.clear()
        parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"malformed XML: {str(error).partition(':')[0]}") from error


def attribute(element: Any, *names: str) -> str:
    """The first of these attributes that the element has."""
    for name in names:
        if element.get(name, "").strip():
            return str(element.get(name))
    raise InputError(f"<{element.tag}> has no {names[0]}")


def read_token(element: Any) -> Token:
    lemma = element.get("base") or element.get("lemma") or BLANK
    tags = (element.get(name) or BLANK for name in ("pos", "chunk", "entity"))
    return Token(attribute(element, "surf", "word"), BLANK if lemma == "*" else lemma, *tags)


def read_sentence(
    derivation: Derivation, found: list[Token], header: Mapping[str, str], lines: Lines
) -> Sentence:
    """`header` has the fields of `formats.header`, and at least an ID."""
    if spelled := spelled_words(header):
        for place, leaf in enumerate(derivation.leaves(), 1):
            leaf.word = spelled.get(place, leaf.word)
    words, *columns = zip(*found, strict=True)
    named = dict(zip(Token._fields[1:], map(list, columns), strict=True))
    if named["lemma"] == [word.lower() for word in words]:  # only a stand-in
        del named["lemma"]
    return Sentence(
        derivation.words(),
        derivation=derivation,
        columns=known_columns(named),
        path=lines.name,
        line=lines.number,
        **header_fields(header, 0, len(words)),
    )
