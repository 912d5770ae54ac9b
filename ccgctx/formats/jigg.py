"""Jigg's XML, which ccg2lambda reads: tokens, then a flat list of spans for each derivation."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.formats import markup
from ccgctx.formats.header import parse_header
from ccgctx.formats.markup import Token, attribute, quoted
from ccgctx.grammar.category import Category, parse_category
from ccgctx.grammar.derivation import TOO_DEEP, Derivation
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Sentence

OPENING = markup.DECLARATION + '<root>\n<document id="d0">\n<sentences>\n'
CLOSING = "</sentences>\n</document>\n</root>\n"

_BARE_FEATURE = re.compile(r"(?<=[\[,])[^\[\],=/\\()]+(?=[\],])")
_DETERMINER = re.compile(r"(?<![^(])NP/N(?![^)])")
_NOT_A_TREE = "the spans must form one binary tree over the tokens, in their order"


def format_jigg(analyses: Iterable[Analysis]) -> Iterator[str]:
    """The analyses of an n-best list share one `<sentence>`."""
    number, previous = -1, None
    for analysis in analyses:
        is_new = analysis.rank == 1 or previous != (analysis.id, analysis.sentence.words)
        if is_new:
            number, trees = number + 1, 0
            yield "</sentence>\n" * (number > 0) + _tokens(analysis, f"s{number}")
        yield _tree(analysis, f"s{number}", f"s{number}_ccg{trees}")
        previous, trees = (analysis.id, analysis.sentence.words), trees + 1
    if previous:
        yield "</sentence>\n"


def _tokens(analysis: Analysis, name: str) -> str:
    rows = [
        f'  <token id="{name}_{start}" start="{start}" surf={quoted(token.word)} '
        f"base={quoted(token.lemma)} pos={quoted(token.pos)} chunk={quoted(token.chunk)} "
        f"entity={quoted(token.entity)}/>\n"
        for start, token in enumerate(markup.tokens(analysis))
    ]
    return f'<sentence id="{name}">\n <tokens>\n{"".join(rows)} </tokens>\n'


def _tree(analysis: Analysis, sentence: str, name: str) -> str:
    rows: list[str] = []
    finished: list[tuple[str, int]] = []  # each subtree's name and first token
    end = 0
    for place, node in enumerate(analysis.derivation.nodes()):
        if node.children:
            below = finished[-len(node.children) :]
            del finished[-len(node.children) :]
            begin = below[0][1]
            source = f'rule="{_rule_name(node)}" child="{" ".join(child for child, _ in below)}"'
        else:
            begin, end = end, end + 1
            source = f'terminal="{sentence}_{begin}"'
        finished.append((f"{name}_sp{place}", begin))
        rows.append(
            f'  <span id="{name}_sp{place}" begin="{begin}" end="{end}" '
            f"category={_category(node.category)} {source}/>\n"
        )
    # ccg2lambda takes the first span for the root.
    rows = [rows[-1].replace("/>\n", ' root="true"/>\n'), *reversed(rows[:-1])]
    score = "" if analysis.score is None else f' score="{analysis.score:.4f}"'
    header = markup.header_attribute(analysis)
    return f' <ccg id="{name}" root="{finished[0][0]}"{score} {header}>\n{"".join(rows)} </ccg>\n'


@lru_cache(maxsize=65_536)
def _category(category: Category) -> str:
    """Every feature has a value, and ccg2lambda knows a determiner only by CCGbank's `[nb]`."""
    text = _DETERMINER.sub("NP[nb]/N", category.text)
    return quoted(_BARE_FEATURE.sub(r"\g<0>=true", text))


def _rule_name(node: Derivation) -> str:
    """ccg2lambda takes a rule's direction from its first letter, and its degree from a digit."""
    name, degree = markup.rule_name(node), node.built_by.degree
    return f"{name.removeprefix('g')}{degree}" if degree > 1 else name


def parse_jigg(lines: Lines) -> Iterator[Sentence]:
    for count, sentence in enumerate(markup.elements(lines, "sentence"), 1):
        name = sentence.get("id") or str(count)
        tokens = {token.get("id"): markup.read_token(token) for token in sentence.iter("token")}
        trees = [tree for tree in sentence.iter("ccg") if len(tree)]
        if not trees:
            yield Sentence([], id=name, failed=True, path=lines.name, line=lines.number)
        for rank, tree in enumerate(trees, 1):
            foreign = {"ID": name, "RANK": str(rank), "SCORE": tree.get("score")}
            header = parse_header(tree.get("header", "")) or foreign
            derivation = _derivation(tree, tokens)
            yield markup.read_sentence(derivation, list(tokens.values()), header, lines)


def _derivation(tree: Any, tokens: Mapping[str, Token]) -> Derivation:
    unused = {span.get("id"): span for span in tree.iter("span")}
    pending, visited = [(attribute(tree, "root"), 1)], []
    while pending:
        name, depth = pending.pop()
        if name not in unused:
            raise InputError(_NOT_A_TREE)
        if depth > MAX_DERIVATION_DEPTH:
            raise InputError(TOO_DEEP)
        visited.append(unused.pop(name))
        pending += [(child, depth + 1) for child in visited[-1].get("child", "").split()]
    terminals = [span.get("terminal") for span in reversed(visited) if not _child_count(span)]
    if terminals != list(tokens) or max(map(_child_count, visited)) > 2:
        raise InputError(_NOT_A_TREE)
    built: list[Derivation] = []
    for span in reversed(visited):
        first_child = len(built) - _child_count(span)
        category = parse_category(attribute(span, "category", "symbol").replace("=true", ""))
        word = "" if _child_count(span) else tokens[span.get("terminal")].word
        built[first_child:] = [Derivation(category, tuple(built[first_child:]), word)]
    return built[0]


def _child_count(span: Any) -> int:
    return len(span.get("child", "").split())
