"""The XML of the C&C tools: `<rule>` elements nested over `<lf>` words."""

from collections.abc import Iterable, Iterator
from typing import Any

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.formats import markup
from ccgctx.formats.header import parse_header, ranked
from ccgctx.formats.markup import attribute, quoted
from ccgctx.grammar.category import parse_category
from ccgctx.grammar.derivation import TOO_DEEP, Derivation
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Sentence

OPENING = markup.DECLARATION + "<candc>\n"
CLOSING = "</candc>\n"


def format_xml(analyses: Iterable[Analysis]) -> Iterator[str]:
    number = 0
    for analysis in analyses:
        number += analysis.rank == 1 or not number
        header = markup.header_attribute(analysis)
        rows = [f'<ccg sentence="{number}" id="{analysis.rank}" {header}>']
        tokens = enumerate(markup.tokens(analysis))
        pending: list[tuple[Derivation | None, str]] = [(analysis.derivation, " ")]
        while pending:
            node, indent = pending.pop()
            if node is None:
                rows.append(f"{indent}</rule>")
            elif node.children:
                category = quoted(node.category.text)
                rows.append(f'{indent}<rule type="{markup.rule_name(node)}" cat={category}>')
                pending.append((None, indent))
                pending += [(child, indent + " ") for child in reversed(node.children)]
            else:
                start, token = next(tokens)
                tags = " ".join(f"{key}={quoted(value)}" for key, value in token._asdict().items())
                category = quoted(node.category.text)
                rows.append(f'{indent}<lf start="{start}" span="1" {tags} cat={category}/>')
        yield "\n".join(rows) + "\n</ccg>\n"


def parse_xml(lines: Lines) -> Iterator[Sentence]:
    return ranked(_sentences(lines))


def _sentences(lines: Lines) -> Iterator[tuple[Sentence, bool]]:
    for count, tree in enumerate(markup.elements(lines, "ccg"), 1):
        ours = parse_header(tree.get("header", ""))
        header = ours or {"ID": tree.get("sentence") or str(count)}
        if len(tree) == 0:
            yield (
                Sentence([], id=header["ID"], failed=True, path=lines.name, line=lines.number),
                True,
            )
            continue
        if len(tree) > 1:
            raise InputError("<ccg> holds more than one derivation")
        tokens = list(map(markup.read_token, tree.iter("lf")))
        yield markup.read_sentence(_derivation(tree[0]), tokens, header, lines), bool(ours)


def _derivation(root: Any) -> Derivation:
    built: dict[Any, tuple[Derivation, int]] = {}  # with its depth
    for element in reversed(list(root.iter())):
        if (element.tag, len(element)) not in (("lf", 0), ("rule", 1), ("rule", 2)):
            raise InputError("expected an empty <lf>, or a <rule> with 1 or 2 children")
        below = [built.pop(child) for child in element]
        depth = 1 + max((depth for _, depth in below), default=0)
        if depth > MAX_DERIVATION_DEPTH:
            raise InputError(TOO_DEEP)
        word = "" if below else attribute(element, "word")
        category = parse_category(attribute(element, "cat"))
        built[element] = Derivation(category, tuple(node for node, _ in below), word), depth
    return built[root][0]
