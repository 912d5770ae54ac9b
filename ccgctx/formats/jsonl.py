"""JSON Lines. The derivation is a flat list of spans, so no JSON reader's nesting limit is met."""

import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from ccgctx._util.errors import InputError
from ccgctx._util.files import Lines
from ccgctx._util.limits import MAX_DERIVATION_DEPTH
from ccgctx.formats.header import remarks
from ccgctx.grammar.category import Category, parse_category
from ccgctx.grammar.derivation import TOO_DEEP, Derivation
from ccgctx.grammar.heads import explain
from ccgctx.grammar.meanings import (
    Meaning,
    Meanings,
    UnaryMeaning,
    meaning_from_json,
    meaning_to_json,
)
from ccgctx.semantics.dependencies import dependencies
from ccgctx.text.analysis import Analysis
from ccgctx.text.sentence import Sentence

_NOT_A_TREE = "the branches must form one binary tree over the words, children before parents"
_OTHER_ROW = re.compile(r"\d{1,9}[-.]\d{1,9}(\t[^\t\n]+){9}")
# Valid in a JSON string, but some readers would end the line there.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def parse_jsonl(lines: Lines) -> Iterator[Sentence]:
    for line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            derivation = _derivation(record["words"], record["supertags"], record["branches"])
        except InputError:
            raise
        except RecursionError as error:
            raise InputError("the JSON is nested too deeply") from error
        except ValueError as error:
            raise InputError(f"not JSON: {getattr(error, 'msg', error)}") from error
        except (AttributeError, LookupError, TypeError) as error:
            raise InputError("expected the lists words, supertags and branches") from error
        words = record["words"]
        score, fallback = record.get("score"), record.get("fallback")
        rank, unlisted = record.get("rank", 1), record.get("unlisted", ())
        yield Sentence(
            words,
            id=str(record.get("id", lines.number)),
            derivation=derivation,
            meanings=_meanings(record.get("meanings"), derivation),
            path=lines.name,
            line=lines.number,
            **remarks(score, fallback, rank, unlisted, len(words)),
            **_annotation(record, len(words)),
        )


def _meanings(record: Any, derivation: Derivation) -> Meanings | None:
    if record is None:
        return None
    try:
        words = [
            meaning_from_json(word, supertag)
            for word, supertag in zip(record["words"], derivation.supertags(), strict=True)
        ]
        unary = [
            UnaryMeaning(parse_category(child), parse_category(parent), semantics.strip())
            for child, parent, semantics in record["unary"]
        ]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError("malformed meanings") from error
    return Meanings(tuple(words), tuple(unary))


def _meanings_key(meanings: Meanings | None) -> str:
    if meanings is None:
        return ""
    words = ", ".join(map(_meaning_text, meanings.words))
    unary = [[child.text, parent.text, semantics] for child, parent, semantics in meanings.unary]
    return f', "meanings": {{"words": [{words}], "unary": {json.dumps(unary) if unary else []}}}'


@lru_cache(maxsize=65_536)
def _meaning_text(meaning: Meaning) -> str:
    return json.dumps(meaning_to_json(meaning), ensure_ascii=False)


def _annotation(record: dict[str, Any], length: int) -> dict[str, Any]:
    """What came with the sentence, as keywords for `Sentence`."""
    text, columns = record.get("text", ""), record.get("columns", {})
    comments, other_rows = record.get("comments", []), record.get("other_rows", [])
    try:
        rows = [(int(before), row) for before, row in other_rows]
        cells = [cell for column in columns.values() for cell in column]
        is_sound = (
            all(isinstance(column, list) and len(column) == length for column in columns.values())
            and all(comment.startswith("#") for comment in comments)
            and all(_OTHER_ROW.fullmatch(row) for _, row in rows)
            and "\n" not in "".join([text, *cells, *comments])
        )
    except (AttributeError, OverflowError, TypeError, ValueError):
        is_sound = False
    if not is_sound:
        raise InputError("malformed text, columns, comments or other_rows")
    return {"text": text, "columns": columns, "comments": comments, "other_rows": rows}


def _annotation_keys(sentence: Sentence) -> str:
    """The keys for what came with the sentence, each after a comma."""
    text = " ".join(sentence.text.split())
    annotation = {
        "text": "" if text == " ".join(sentence.words) and not sentence.comments else text,
        # The input's relations belong to the input's heads, which the derivation's replace.
        "columns": {name: cells for name, cells in sentence.columns.items() if name != "relation"},
        "comments": sentence.comments,
        "other_rows": sentence.other_rows,
    }
    return "".join(
        f', "{key}": {json.dumps(value, ensure_ascii=False)}'
        for key, value in annotation.items()
        if value
    )


def _derivation(words: list[str], supertags: list[str], branches: list[Any]) -> Derivation:
    if not isinstance(words, list) or len(words) != len(supertags):
        raise InputError("expected one supertag for each word")
    if not all(word.strip().encode() for word in words):
        raise InputError("a word is empty")
    # Where each finished subtree starts -> the subtree, its end and its depth.
    subtrees = {
        start: (Derivation(parse_category(tag), (), word), start + 1, 0)
        for start, (word, tag) in enumerate(zip(words, supertags, strict=True))
    }
    for branch in branches:
        start, end = branch["start"], branch["end"]
        if start not in subtrees:
            raise InputError(_NOT_A_TREE)
        parts = [subtrees[start]]
        if parts[0][1] != end and parts[0][1] in subtrees:
            parts.append(subtrees.pop(parts[0][1]))
        if parts[-1][1] != end:
            raise InputError(_NOT_A_TREE)
        depth = 1 + max(part[2] for part in parts)
        if depth > MAX_DERIVATION_DEPTH:
            raise InputError(TOO_DEEP)
        node = Derivation(parse_category(branch["category"]), tuple(part[0] for part in parts))
        subtrees[start] = node, end, depth
    if len(subtrees) != 1:
        raise InputError(_NOT_A_TREE)
    return subtrees[0][0]


@lru_cache(maxsize=65_536)
def _quoted(category: Category) -> str:
    return encode_basestring(category.text)


def format_jsonl(analysis: Analysis) -> str:
    # Joined here because `json.dumps` of a dictionary for each branch takes longer than parsing.
    words: list[str] = []
    supertags: list[str] = []
    heads: list[int] = []
    branches: list[str] = []
    starts: list[int] = []
    open_heads: list[int] = []
    for node in analysis.derivation.nodes():
        if not node.children:
            starts.append(len(words))
            open_heads.append(len(words))
            words.append(encode_basestring(node.word))
            supertags.append(_quoted(node.category))
            heads.append(0)
            continue
        if len(node.children) == 1:
            rule = node.built_by
        else:
            left, right = node.children
            rule, head_side = explain(node.category, left.category, right.category)
            dependent = open_heads.pop(-1 - head_side)
            heads[dependent] = open_heads[-1] + 1
            starts.pop()
        branches.append(
            f'{{"category": {_quoted(node.category)}, "rule": "{rule.label}", '
            f'"start": {starts[-1]}, "end": {len(words)}}}'
        )
    filled = [
        f'{{"functor": {functor}, "category": {supertags[functor - 1]}, "slot": {slot}, '
        f'"argument": {argument}, "long_range": {"true" if long_range else "false"}}}'
        for functor, _, slot, argument, long_range in dependencies(analysis)
    ]
    score = analysis.score
    fallback = f'"{analysis.fallback}"' if analysis.fallback else "null"
    text = (
        f'{{"id": {encode_basestring(analysis.id)}, "rank": {analysis.rank}, '
        f'"score": {"null" if score is None or not math.isfinite(score) else f"{score:.4f}"}, '
        f'"fallback": {fallback}, "unlisted": {list(analysis.unlisted)}, '
        f'"words": [{", ".join(words)}], '
        f'"supertags": [{", ".join(supertags)}], "heads": {heads}, '
        f'"dependencies": [{", ".join(filled)}], "branches": [{", ".join(branches)}]'
        f"{_meanings_key(analysis.meanings)}{_annotation_keys(analysis.sentence)}}}"
    )
    return (text if text.isascii() or text.isprintable() else text.translate(_LINE_BREAKS)) + "\n"
